package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue"
)

// nativeServer is all that the harnesses say of a server between them.
type nativeServer struct {
	compose.Server
	Argv    []string
	Enabled *bool
	// Passed, PassedHeaders and Bearer name variables of the user's environment.
	Passed        []string
	PassedHeaders map[string]string `json:"passed_headers"`
	Bearer        string

	// omitted are the fields that omh has no place for, and the server works without.
	omitted []string
}

func (r *reader) readServers() {
	for _, file := range r.Servers.Files {
		section, label := r.section(compose.MCP, file, r.Servers.Key)
		for _, name := range slices.Sorted(maps.Keys(section)) {
			r.add(r.readServer(name, label, section[name]))
		}
		r.readProjectServers(file)
	}
}

func (r *reader) readServer(name, label string, raw json.RawMessage) (Found, error) {
	f := Found{Kind: compose.MCP, Name: name, From: label}
	native, err := r.decodeServer(raw)
	if err == nil {
		f.server, err = r.neutralServer(name, native)
	}
	if native.omitted != nil {
		f.Note = "without " + strings.Join(native.omitted, ", ")
	}
	if err == nil && catalogue.HoldsSecret(f.server) {
		f.Note = joinNotes(f.Note, "it holds a secret; if you keep your catalogue in git, write '${NAME}' in its place")
	}
	return f, err
}

// decodeServer refuses a field that it doesn't know: dropping a filter on tools, say, would hand the agent more.
func (r *reader) decodeServer(raw json.RawMessage) (native nativeServer, err error) {
	var fields table
	if json.Unmarshal(raw, &fields) != nil {
		return native, errors.New("it is not a table")
	}
	var unknown []string
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		neutral, known := r.Servers.Fields[key]
		empty := slices.Contains([]string{"", "[]", "{}", "null", "false"}, plain(fields[key]))
		switch {
		case known:
			if json.Unmarshal(fmt.Appendf(nil, "{%q:%s}", neutral, fields[key]), &native) != nil {
				return native, fmt.Errorf("its %s has the wrong type", key)
			}
		case r.Servers.Unlimited[key] != nil:
			if !slices.Contains(r.Servers.Unlimited[key], strings.Join(strings.Fields(string(fields[key])), "")) {
				unknown = append(unknown, key)
			}
		case empty || slices.Contains(r.Servers.Ignore, key):
			native.omitted = append(native.omitted, key)
		default:
			unknown = append(unknown, key)
		}
	}
	var oauth table
	_ = json.Unmarshal(fields["oauth"], &oauth) // it may be absent, or false
	for _, key := range slices.Sorted(maps.Keys(oauth)) {
		if !slices.Contains([]string{"clientId", "clientSecret", "callbackPort", "enabled"}, key) {
			unknown = append(unknown, "oauth."+key)
		}
	}
	switch {
	case unknown != nil:
		err = errors.New("omh has no equivalent of its " + strings.Join(unknown, ", "))
	case native.Enabled != nil && !*native.Enabled:
		err = errors.New("it is turned off")
	case native.Type == "ws":
		err = errors.New("it speaks WebSocket, and omh only streamable HTTP and SSE")
	case r.Servers.computes(native.Server):
		err = errors.New("it takes a value from a command of this machine; write '${NAME}' in its place")
	case r.refersToFile(string(raw)):
		err = errors.New("it takes a value from a file of this machine")
	}
	return native, err
}

func (l serverLayout) computes(server compose.Server) bool {
	values := slices.Concat(slices.Collect(maps.Values(server.Env)), slices.Collect(maps.Values(server.Headers)))
	return l.Computed != "" && slices.ContainsFunc(values, func(v string) bool { return strings.HasPrefix(v, l.Computed) })
}

func (r *reader) neutralServer(name string, native nativeServer) (compose.Server, error) {
	s, rewrite := native.Server, r.Servers.Rewrite.apply
	if len(native.Argv) > 0 {
		s.Command, s.Args = native.Argv[0], native.Argv[1:]
	}
	// A version manager's npx is the pod's npx.
	if program := path.Base(s.Command); catalogue.InImage(program, r.Packages) {
		s.Command = program
	}
	s.Name, s.URL = name, rewrite(s.URL)
	s.Type = ""
	if native.IsSSE() || native.Type == "" && strings.HasSuffix(s.URL, "/sse") {
		s.Type = compose.SSE
	}
	s.OAuth.ClientID, s.OAuth.ClientSecret = rewrite(s.OAuth.ClientID), rewrite(s.OAuth.ClientSecret)
	for i, arg := range s.Args {
		s.Args[i] = rewrite(arg)
	}
	s.Env, s.Headers = rewritten(s.Env, rewrite), rewritten(s.Headers, rewrite)
	for _, variable := range native.Passed {
		s.Env[variable] = "${" + variable + "}"
	}
	for header, variable := range native.PassedHeaders {
		s.Headers[header] = "${" + variable + "}"
	}
	if native.Bearer != "" {
		s.Headers["Authorization"] = "Bearer ${" + native.Bearer + "}"
	}
	if err := s.Check(); err != nil {
		return s, err
	}
	if obstacle := catalogue.Obstacle(r.Home, s, r.Packages); obstacle != "" {
		return s, errors.New(joinNotes(obstacle, r.wayToLend(s)))
	}
	return s, nil
}

func rewritten(values map[string]string, rewrite func(string) string) map[string]string {
	changed := map[string]string{}
	for name, value := range values {
		changed[name] = rewrite(value)
	}
	return changed
}
