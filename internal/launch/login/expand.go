package login

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/redact"
)

// An Expansion fills in ${NAME} and ${NAME:-default}, and remembers what it met.
type Expansion struct {
	Getenv func(string) string
	// Secret says that a text held one. Whatever comes from the user's environment counts.
	Secret bool
	// Unset lists the variables that have neither a value nor a default.
	Unset []string
}

// Of expands the text of the variable, header or flag of that name.
func (e *Expansion) Of(name, text string) string {
	e.Secret = e.Secret || redact.LooksSecret(name, text)
	return compose.Reference().ReplaceAllStringFunc(text, func(match string) string {
		parts := compose.Reference().FindStringSubmatch(match)
		variable, fallback := parts[1], parts[2]
		if value := e.Getenv(variable); value != "" {
			e.Secret = true
			return value
		}
		if fallback == "" && !slices.Contains(e.Unset, variable) {
			e.Unset = append(e.Unset, variable)
		}
		return strings.TrimPrefix(fallback, ":-")
	})
}

// Server expands all of a server.
func (e *Expansion) Server(server compose.Server) compose.Server {
	if server.Own {
		return server
	}
	server.Command = e.Of("", server.Command)
	server.URL = e.Of("", server.URL)
	server.Args = slices.Clone(server.Args)
	for i, arg := range server.Args {
		flag := ""
		if i > 0 && strings.HasPrefix(server.Args[i-1], "--") {
			flag = server.Args[i-1]
		}
		server.Args[i] = e.Of(strings.TrimLeft(flag, "-"), arg)
	}
	server.Env, server.Headers = maps.Clone(server.Env), maps.Clone(server.Headers)
	for _, values := range []map[string]string{server.Env, server.Headers} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			values[name] = e.Of(name, values[name])
		}
	}
	return server
}

// KeyMark stands for the key in a header of the user's.
const KeyMark = "{{key}}"

// Headers returns the user's headers with the secret among them: at each KeyMark, or else where key says.
func Headers(own map[string]string, key adapters.Key, secret string) map[string]string {
	filled, placed := map[string]string{}, false
	for name, value := range own {
		placed = placed || strings.Contains(value, KeyMark)
		filled[name] = strings.ReplaceAll(value, KeyMark, secret)
	}
	if placed || secret == "" {
		return Merged(filled)
	}
	return Merged(map[string]string{key.Header: key.Prefix + secret}, filled)
}

// Merged joins headers, of which the later win however their names are spelt. It is nil if there are none.
func Merged(layers ...map[string]string) map[string]string {
	merged := map[string]string{}
	for _, layer := range layers {
		for name, value := range layer {
			merged[http.CanonicalHeaderKey(name)] = value
		}
	}
	if len(merged) == 0 {
		return nil
	}
	return merged
}
