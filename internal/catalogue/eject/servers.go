package eject

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/file/tomledit"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// passed is what one server takes from the user's environment, on a harness that expands no references.
type passed struct {
	variables []string
	headers   map[string]string
	bearer    string
}

// translateServers respells the servers' references to variables. No secret is
// written, since the folder may be committed: a reference takes its place.
func (e *Ejection) translateServers(profile *compose.Profile, l layout) map[string]passed {
	passing := map[string]passed{}
	var kept []compose.Server
	for _, server := range profile.Servers {
		words := append([]string{server.Command, server.URL}, server.Args...)
		if !slices.Equal(words, settings.MaskWords("", words)) {
			e.leaveOut(compose.MCP, server.Name, "its address or arguments hold a secret; write '${NAME}' in its place")
			continue
		}
		server.Env = e.withoutSecrets(server.Name, server.Env, func(name string) string { return name })
		server.Headers = e.withoutSecrets(server.Name, server.Headers, func(name string) string {
			return variableName(server.Name + "_" + name)
		})
		if server.OAuth != (compose.OAuthClient{}) {
			e.LeftOut = append(e.LeftOut, adapters.Dropped{Kind: compose.MCP, Name: server.Name, Partial: true,
				Reason: "its oauth client is left out; give it to the harness in its own terms"})
		}
		if l.Passes != nil {
			passing[server.Name] = takePassed(&server)
		}
		if respell(&server, l.Variable) {
			kept = append(kept, server)
		} else {
			e.leaveOut(compose.MCP, server.Name, "the harness can't fill in a variable where this server has one")
			delete(passing, server.Name)
		}
	}
	profile.Servers = kept
	return passing
}

func (e *Ejection) withoutSecrets(
	server string, values map[string]string, variableFor func(string) string,
) map[string]string {
	values = maps.Clone(values)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if redact.LooksSecret(name, values[name]) {
			values[name] = "${" + variableFor(name) + "}"
			e.LeftOut = append(e.LeftOut, adapters.Dropped{Kind: compose.MCP, Name: server, Partial: true,
				Reason: fmt.Sprintf("its %s is a secret; export it as %s", name, variableFor(name))})
		}
	}
	return values
}

func variableName(words string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToUpper(words))
}

// takePassed removes the values that are one whole variable.
func takePassed(server *compose.Server) passed {
	p := passed{headers: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		if server.Env[name] == "${"+name+"}" {
			p.variables = append(p.variables, name)
			delete(server.Env, name)
		}
	}
	for name, value := range server.Headers {
		match := compose.Reference().FindStringSubmatch(value)
		switch {
		case match == nil:
			continue
		case value == match[0]:
			p.headers[name] = match[1]
		case value == "Bearer "+match[0] && strings.EqualFold(name, "Authorization"):
			p.bearer = match[1]
		default:
			continue
		}
		delete(server.Headers, name)
	}
	return p
}

// respell reports whether the harness can say each of the server's references.
func respell(server *compose.Server, spelling string) bool {
	sayable := true
	respelt := func(text string) string {
		return compose.Reference().ReplaceAllStringFunc(text, func(written string) string {
			if spelling == "${NAME}" {
				return written
			}
			parts := compose.Reference().FindStringSubmatch(written)
			sayable = sayable && spelling != "" && parts[2] == ""
			return strings.Replace(spelling, "NAME", parts[1], 1)
		})
	}
	server.Command, server.URL, server.Args = respelt(server.Command), respelt(server.URL), slices.Clone(server.Args)
	for i, arg := range server.Args {
		server.Args[i] = respelt(arg)
	}
	for _, values := range []map[string]string{server.Env, server.Headers} {
		for name, value := range values {
			values[name] = respelt(value)
		}
	}
	return sayable
}

// passVariables writes what takePassed removed under the harness's own keys.
func (e *Ejection) passVariables(passing map[string]passed, keys *passes, binding *adapters.ServersBinding) error {
	for _, entry := range e.Entries {
		p, needed := passing[entry.Name]
		if entry.Kind != compose.MCP || !needed {
			continue
		}
		file := &e.plan.Files[slices.IndexFunc(e.plan.Files, func(f adapters.File) bool {
			return f.Path == entry.Path
		})]
		doc, err := tomledit.Parse([]byte(file.Content), file.Path)
		if err != nil {
			return err
		}
		at := func(key ...string) []string { return append([]string{binding.Key, entry.Name}, key...) }
		if p.variables != nil {
			err = doc.Append(at(keys.Variables), p.variables...)
		}
		if p.bearer != "" {
			err = errors.Join(err, doc.Set(at(keys.Bearer), p.bearer))
		}
		for _, header := range slices.Sorted(maps.Keys(p.headers)) {
			err = errors.Join(err, doc.Set(at(keys.HeaderVariables, header), p.headers[header]))
		}
		if err != nil {
			return err
		}
		file.Content = string(doc.Bytes())
	}
	return nil
}
