package catalogue

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// NoServers is an mcp.json with nothing in it.
const NoServers = "{\n  \"mcpServers\": {}\n}\n"

// AddServer adds a server to mcp.json. One that is already there is no change, and another of its name an error.
func AddServer(ctx context.Context, h home.Home, server compose.Server) (changed bool, err error) {
	if err := compose.CheckOwnName(compose.MCP, server.Name); err != nil {
		return false, err
	}
	return editServers(ctx, h, func(servers *hujson.Object, held map[string]compose.Server) error {
		if existing, taken := held[server.Name]; taken && existing.Same(server) {
			return nil
		} else if taken {
			return notice.Errorf("your catalogue has another server named %s", server.Name).
				Hinting("choose another name, or first run %s",
					notice.Command("git", "omh", "config", "mcp", "rm", server.Name))
		}
		return appendMember(servers, server.Name, server)
	})
}

// RemoveServer takes a server out of mcp.json. Comments around it stay.
func RemoveServer(ctx context.Context, h home.Home, name string) (changed bool, err error) {
	return editServers(ctx, h, func(servers *hujson.Object, _ map[string]compose.Server) error {
		at := memberAt(servers, name)
		if at < 0 {
			return nil
		}
		comments := bytes.TrimRight(servers.Members[at].Name.BeforeExtra, " \t\n")
		servers.Members = slices.Delete(servers.Members, at, at+1)
		next := &servers.AfterExtra
		if at < len(servers.Members) {
			next = &servers.Members[at].Name.BeforeExtra
		}
		if len(comments) > 0 && !bytes.HasPrefix(*next, []byte("\n")) {
			*next = slices.Concat([]byte("\n"), *next)
		}
		*next = slices.Concat(comments, *next)
		return nil
	})
}

func editServers(
	ctx context.Context, h home.Home, edit func(*hujson.Object, map[string]compose.Server) error,
) (bool, error) {
	if err := h.Prepare(); err != nil {
		return false, err
	}
	file := File(h, compose.ServersFile)
	file.Initial, file.Perm = NoServers, 0o600 // a server's environment may hold a secret
	return file.Rewrite(ctx, func(raw []byte) ([]byte, error) {
		text, err := textfile.Decode(raw, file.Label)
		if err != nil {
			return nil, err
		}
		held, err := compose.ParseServers(text, file.Label)
		if err != nil {
			return nil, err
		}
		if !strings.Contains(text, "mcpServers") {
			text = NoServers
		}
		root, err := hujson.Parse([]byte(text))
		var servers *hujson.Object
		if found := root.Find("/mcpServers"); err == nil && found != nil {
			servers, _ = found.Value.(*hujson.Object)
		}
		if servers == nil {
			return nil, notice.Errorf("there is no mcpServers object").At(file.Label, 0).
				Hinting("git omh config edit mcp")
		}
		if err := edit(servers, held); err != nil || root.String() == text {
			return raw, err
		}
		return textfile.EncodeAs(raw, root.String()), nil
	})
}

func memberAt(object *hujson.Object, name string) int {
	return slices.IndexFunc(object.Members, func(m hujson.ObjectMember) bool {
		literal, _ := m.Name.Value.(hujson.Literal)
		return literal.String() == name
	})
}

func appendMember(object *hujson.Object, name string, value any) error {
	const indent = "    "
	text, err := textfile.EncodeJSON(value, indent, "  ")
	if err != nil {
		return err
	}
	parsed, err := hujson.Parse([]byte(strings.TrimSpace(text)))
	if err != nil {
		return err
	}
	// A comment before the closing brace is about the server above it.
	comments := bytes.TrimRight(object.AfterExtra, " \t\n")
	object.AfterExtra = object.AfterExtra[len(comments):]
	if len(object.AfterExtra) == 0 {
		object.AfterExtra = hujson.Extra("\n  ")
	}
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: slices.Concat(comments, []byte("\n"+indent)), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: parsed.Value},
	})
	return nil
}
