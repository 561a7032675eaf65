package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

const (
	launchGroup = "Launch"
	// dailyGroup is the last that -h describes.
	dailyGroup = "Sessions"
	launchHelp = "Arguments after -- go to it."
)

// printHelp is kong's help, with one entry for all the harnesses, since their lines differ only by name.
func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	// Kong would spell an alias in every line of a command's help. The list of all commands has it.
	for node := ctx.Selected(); node != nil; node = node.Parent {
		node.Aliases = nil
	}
	var text strings.Builder
	out := ctx.Stdout
	ctx.Stdout = &text
	err := kong.DefaultHelpPrinter(options, ctx)
	ctx.Stdout = out
	if err != nil {
		return err
	}
	help := text.String()
	if before, group, found := strings.Cut(help, "\n"+launchGroup+"\n"); found {
		var names []string
		for _, node := range ctx.Model.Children {
			if node.Group != nil && node.Group.Key == launchGroup {
				names = append(names, node.Name)
			}
		}
		_, after, _ := strings.Cut(group, "\n\n")
		help = before + "\n" + launchGroup + "\n  " + strings.Join(names, ", ") +
			"\n      Launch that harness. " + launchHelp + "\n\n" + after
		if slices.Contains(ctx.Args, "-h") {
			help = shortened(help)
		}
	}
	_, err = io.WriteString(out, help)
	return err
}

// shortened fits the help on one screen, by giving only the names of the commands that aren't needed daily.
func shortened(help string) string {
	before, daily, _ := strings.Cut(help, "\n"+dailyGroup+"\n")
	daily, _, _ = strings.Cut(daily, "\n\n")
	// A screen has 24 lines, and the shell's prompt takes one. Every command's own help has the flags.
	usage, _, _ := strings.Cut(before, "\n")
	_, launches, _ := strings.Cut(before, "\n"+launchGroup+"\n")
	before = usage + "\n\n" + launchGroup + "\n" + launches
	rest, group := "", ""
	for _, c := range ownCommands() {
		switch c.group {
		case "", dailyGroup:
		case group:
			rest += ", " + c.name
		default:
			group = c.group
			rest += fmt.Sprintf("\n%-9s%s", group, c.name)
		}
	}
	return before + "\n" + dailyGroup + "\n" + daily + "\n" + rest +
		"\n\ngit omh help describes them all, and git omh help COMMAND gives one in full.\n"
}
