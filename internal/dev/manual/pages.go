package main

import (
	"fmt"
	"strings"

	"github.com/alecthomas/kong"
)

const conventions = "Notices go to standard error and results to standard output. With `--json` a report is one object, " +
	"which carries `schema_version` and repeats the notices. A command that asks takes `--yes`; with no terminal and no `--yes` it changes nothing.\n\n" +
	"The exit status is 0 for success, 1 for a failed check or operation, and 2 for wrong usage. A launch, `s exec` and `s shell` return the program's own.\n\n"

// A page is Markdown, in which a term and its meaning are spelt by item.
type page struct {
	strings.Builder
	// item is a format that takes the term and its meaning.
	item string
}

func reference(app *kong.Application) string {
	p := &page{item: "- `%s`: %s\n"}
	p.WriteString(
		"# Command reference\n\n`make manual` writes this page from the command line's parser.\n\n" + conventions + "Every command takes:\n\n",
	)
	p.options(app.Node)
	p.commands(app.Node, "##")
	p.WriteString("## Environment\n\n")
	p.environment()
	return strings.TrimSpace(p.String()) + "\n"
}

func manPage(app *kong.Application) string {
	p := &page{item: "**%s**\n: %s\n\n"}
	fmt.Fprintf(p, "GIT-OMH 1 \"\" \"git omh\" \"Git Manual\"\n====\n\n# NAME\n\ngit-omh - %s\n\n", app.Help)
	p.WriteString("# SYNOPSIS\n\n**git omh** *command* [*flags*]\n\n# DESCRIPTION\n\n" + conventions + "# OPTIONS\n\n")
	p.options(app.Node)
	p.WriteString("# COMMANDS\n\n")
	p.commands(app.Node, "###")
	p.WriteString("# ENVIRONMENT\n\n")
	p.environment()
	p.WriteString(
		"# SEE ALSO\n\n**git**(1), **podman**(1), and the pages that a package installs in /usr/share/doc/git-omh.\n")
	return p.String()
}

func (p *page) commands(parent *kong.Node, heading string) {
	for _, command := range parent.Children {
		if command.Hidden {
			continue
		}
		fmt.Fprintf(p, "%s git omh %s\n\n%s\n\n", heading, synopsis(command), command.Help)
		p.options(command)
		p.commands(command, heading)
	}
}

func synopsis(command *kong.Node) string {
	var words []string
	for node := command; node.Parent != nil; node = node.Parent {
		words = append([]string{node.Name}, words...)
	}
	for _, argument := range command.Positional {
		word := argumentName(argument)
		if argument.IsCumulative() {
			word += "…"
		}
		if !argument.Required {
			word = "[" + word + "]"
		}
		words = append(words, word)
	}
	if command.Tag.Has("rest") {
		words = append(words, "[-- ARGS]")
	}
	return strings.Join(words, " ")
}

func argumentName(argument *kong.Value) string { return strings.ToUpper(argument.Name) }

func (p *page) options(command *kong.Node) {
	before := p.Len()
	for _, argument := range command.Positional {
		fmt.Fprintf(p, p.item, argumentName(argument), argument.Help)
	}
	for _, flag := range command.Flags {
		if !flag.Hidden {
			fmt.Fprintf(p, p.item, flag, flag.Help)
		}
	}
	if p.Len() > before {
		p.WriteString("\n")
	}
}

func (p *page) environment() {
	for _, variable := range [][2]string{
		{"OMH_HOME", "The catalogue, and omh's state and worktrees. The default is ~/.omh."},
		{"XDG_CACHE_HOME", "Its folder omh holds harnesses, the code graph and dependency caches. The default is ~/.cache."},
		{"CONTAINER_HOST", "A Podman service's unix socket, in place of the one that omh finds or starts."},
		{"HTTPS_PROXY, HTTP_PROXY, NO_PROXY", "A company proxy, for builds, installs and the gateway."},
		{"SSL_CERT_FILE", "The CA bundle that builds and pods trust. The default is the host's."},
		{"OMH_ACCOUNT", "The login that launches use, as --account gives it."},
		{"OMH_DEBUG", "Prints each git call, engine request and step, with its duration."},
		{"NO_COLOR", "Turns colour off."},
	} {
		fmt.Fprintf(p, p.item, variable[0], variable[1])
	}
	p.WriteString("\n")
}
