package compose

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// ServersFile is the catalogue's list of MCP servers.
const ServersFile = "mcp.json"

// A Server is an MCP server: a local command, or a URL. Its values may hold ${VARIABLES}.
type Server struct {
	Name string `json:"-"`
	// Own marks a server from omh's manifest.
	Own bool `json:"-"`
	// Plugin is the one that it is a part of, if any.
	Plugin string `json:"-"`

	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	// Type is "sse" for a remote server of the older transport. Any other value follows from the rest.
	Type  string      `json:"type,omitempty"`
	OAuth OAuthClient `json:"oauth,omitzero"`
}

// An OAuthClient is one that the user has registered by hand, with a server that registers none by itself.
type OAuthClient struct {
	ClientID     string `json:"clientId,omitempty"`
	ClientSecret string `json:"clientSecret,omitempty"`
	CallbackPort uint16 `json:"callbackPort,omitempty"`
}

// UnmarshalJSON takes false for no client, as some harnesses write it.
func (c *OAuthClient) UnmarshalJSON(text []byte) error {
	if string(text) == "false" {
		return nil
	}
	type fields OAuthClient
	return json.Unmarshal(text, (*fields)(c))
}

// SSE is the Type of a server that answers on one stream, and takes messages at another address.
const SSE = "sse"

// IsSSE reports whether the server is a remote one of that older transport.
func (s Server) IsSSE() bool { return s.URL != "" && s.Type == SSE }

var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{(\w+)(:-[^}]*)?\}`) })

// Reference matches ${NAME} and ${NAME:-default} in a server. Its groups are the name, and the default with its :-.
func Reference() *regexp.Regexp { return reference() }

// Same reports whether two servers are started or reached in the same way.
func (s Server) Same(other Server) bool {
	return s.Command == other.Command && s.URL == other.URL && slices.Equal(s.Args, other.Args) &&
		maps.Equal(s.Env, other.Env) && maps.Equal(s.Headers, other.Headers) &&
		s.IsSSE() == other.IsSSE() && s.OAuth == other.OAuth
}

// Check refuses a server that is neither a command nor a web address.
func (s Server) Check() *notice.Error {
	if (s.Command == "") == (s.URL == "") {
		return notice.Errorf("the server %s needs a command or a url, and not both", s.Name)
	}
	u, err := url.Parse(s.URL)
	isWeb := err == nil && (u.Scheme == "http" || u.Scheme == "https")
	if s.URL != "" && !strings.Contains(s.URL, "${") && !isWeb {
		return notice.Errorf("the url of the server %s must start with http:// or https://", s.Name)
	}
	return nil
}

// ReadServers returns the catalogue's servers by name, unchecked.
func ReadServers(h home.Home) (map[string]Server, error) {
	path := filepath.Join(h.Dir, ServersFile)
	label := h.Label(path)
	text, err := textfile.Read(path, label)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return ParseServers(text, label)
}

// ParseServers reads the clean text of an mcp.json.
func ParseServers(text, label string) (map[string]Server, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	doc, err := textfile.ParseJSON(text, label)
	if err != nil {
		return nil, err
	}
	var file struct {
		Servers map[string]Server `json:"mcpServers"`
	}
	const shape = `write {"mcpServers": {"NAME": {"command": "…", "args": ["…"], "env": {"KEY": "…"}}}}`
	if misplaced, ok := errors.AsType[*notice.Error](doc.Decode(&file)); ok {
		return nil, misplaced.Hinting(shape)
	}
	if file.Servers == nil && strings.Contains(string(doc.Standard), ":") {
		return nil, notice.Errorf("there is no mcpServers object").At(label, 0).Hinting(shape)
	}
	if len(file.Servers) > textfile.MaxEntries {
		return nil, tooMany(label)
	}
	return file.Servers, nil
}

func (c *composer) listServers() []offer {
	var err error
	c.servers, err = ReadServers(c.Home)
	c.fail(err)
	var offers []offer
	for _, name := range slices.Sorted(maps.Keys(c.servers)) {
		offers = append(offers, offer{
			name: name,
			file: c.Home.Label(filepath.Join(c.Home.Dir, ServersFile)),
			tier: FromCatalogue,
		})
	}
	return offers
}

func (s Server) checked(name, file string) (Server, error) {
	s.Name, s.Command, s.URL = name, strings.TrimSpace(s.Command), strings.TrimSpace(s.URL)
	if err := s.Check(); err != nil {
		return s, err.At(file, 0).Hinting("git omh config edit mcp")
	}
	return s, nil
}

// overrideServers applies [mcp.NAME.env].
func (c *composer) overrideServers() {
	for _, a := range c.Settings.Under("mcp") {
		name, variable := a.Key[1], a.Key[3]
		if at := slices.IndexFunc(c.Servers, func(s Server) bool { return s.Name == name }); at >= 0 {
			if c.Servers[at].Env == nil {
				c.Servers[at].Env = map[string]string{}
			}
			c.Servers[at].Env[variable] = a.Value.Text()
		} else if _, known := c.servers[name]; !known && !c.RepoOnly {
			c.notify(notice.New("missing-entry", "%s: %s is for a server that your catalogue lacks", a.Origin, a.Key).
				Hinting("%s", InstallHint(c.Settings, MCP, name)))
		}
	}
}
