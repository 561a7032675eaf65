// Package policy says what a pod's gateway may do: which hosts the agent can
// reach, and which routes carry which keys. The host writes a policy, and the
// gateway enforces it.
package policy

import (
	"cmp"

	"github.com/git-omh/git-omh/internal/pod/traffic"
)

// Address is where the agent finds the gateway, on its own loopback.
const Address = "127.0.0.1:7411"

// The gateway's sockets. The first two are in the folder that it shares with
// the agent, and the last in the folder that only the host sees.
const (
	Socket         = "gateway.sock"
	LifelineSocket = "lifeline.sock"
	ControlSocket  = "control.sock"
)

// RoutePrefix is the path below which the gateway serves routes.
const RoutePrefix = "/route/"

// RouteURL is the address at which the agent reaches the route of that name.
func RouteURL(name string) string { return "http://" + Address + RoutePrefix + name }

// Network says which hosts the proxy serves. Routes and forwards work in every mode.
type Network string

// The values of the setting "network".
const (
	Allowlist Network = "allowlist"
	Open      Network = "open"
	None      Network = "none"
)

// Protocol is the API that a route speaks. A route with none is not metered.
type Protocol string

// The providers' APIs.
const (
	Anthropic Protocol = "anthropic"
	OpenAI    Protocol = "openai"
	Gemini    Protocol = "gemini"
)

// A Policy is all that the gateway may do. It holds secrets, so it is pushed
// over a socket and never stored.
type Policy struct {
	Network Network `json:"network"`
	// AllowHosts are patterns, as ParseHostPattern reads them.
	AllowHosts []string `json:"allow_hosts,omitempty"`
	// TrustedHosts are patterns from the user's own tool configuration. They
	// may resolve to a private address, as a company's mirror does.
	TrustedHosts []string `json:"trusted_hosts,omitempty"`
	// Forwards are the HOST:PORT targets that the user listed for raw TCP.
	Forwards []string `json:"forwards,omitempty"`
	// Relayed says that the gateway is on another machine, so the host dials the forwards and all that is on loopback.
	Relayed bool `json:"relayed,omitempty"`
	// Distant are those of Forwards that are out on the internet, and so are reached through Proxy.
	Distant []string `json:"distant,omitempty"`
	Proxy   Proxy    `json:"proxy,omitzero"`
	Routes  []Route  `json:"routes,omitempty"`
	// Registries are read through the gateway. Authority is the certificate and key, as PEM, that it answers with.
	Registries []Registry `json:"registries,omitempty"`
	Authority  string     `json:"authority,omitempty"`
	// AddTools lets the agent ask for conda-forge packages.
	AddTools bool `json:"add_tools,omitempty"`
	// Limits bound what the routes that are metered may use.
	Limits traffic.Limits `json:"limits,omitzero"`
}

// Proxy is a company's HTTP proxy, spelt as in HTTPS_PROXY and NO_PROXY.
type Proxy struct {
	URL     string `json:"url,omitempty"`
	NoProxy string `json:"no_proxy,omitempty"`
}

// ProxyFrom reads the proxy from the user's environment.
func ProxyFrom(getenv func(string) string) Proxy {
	return Proxy{
		URL:     cmp.Or(getenv("HTTPS_PROXY"), getenv("https_proxy"), getenv("HTTP_PROXY"), getenv("http_proxy")),
		NoProxy: cmp.Or(getenv("NO_PROXY"), getenv("no_proxy")),
	}
}

// A Route forwards RouteURL(Name) to one upstream, with that upstream's secrets.
type Route struct {
	Name     string `json:"name"`
	Upstream string `json:"upstream"`
	// Paths are the endpoints below Upstream, as "METHOD /path", where * stands
	// for any text within a segment. With none, the route is Upstream's exact URL.
	Paths []string `json:"paths,omitempty"`
	// Headers are set on each request.
	Headers map[string]string `json:"headers,omitempty"`
	// KeepCredentials lets the agent's own credentials through, for a login
	// that has to sit in its container. Otherwise they are stripped.
	KeepCredentials bool     `json:"keep_credentials,omitempty"`
	Protocol        Protocol `json:"protocol,omitempty"`

	// Forge is the host under which gh asks for this route, whose Upstream is GitHub's API. It can only be read.
	Forge string `json:"forge,omitempty"`

	// Renewal is set if a process on the host can replace Headers once the upstream refuses them.
	// It is random, so that one launch's process never answers for another's route.
	Renewal string `json:"renewal,omitempty"`
	// Server is the user's name for the MCP server that the route leads to, if it does.
	Server string `json:"server,omitempty"`
	// Login is the folder, in the gateway's container, that has that server's login if the user has made one.
	Login string `json:"login,omitempty"`
	// SSE marks a server that answers on one stream, and names there the address to which messages are posted.
	SSE bool `json:"sse,omitempty"`
}

// RefusedHeader marks the gateway's answer for an MCP server that has refused its credentials.
const RefusedHeader = "Omh-Credentials-Refused"

// Validate reports the first fault for which a gateway would reject the policy.
func (p Policy) Validate() error {
	_, err := Compile(p)
	return err
}

// Endpoints lists the Paths that talk to a model. A provider's other endpoints
// store files and manage the account, which is not what the key is lent for.
func Endpoints(protocol Protocol) []string {
	switch protocol {
	case Anthropic:
		return under([]string{"/v1"}, "/messages", "/messages/count_tokens")
	case OpenAI:
		// OpenAI's clients count the version as part of the base URL.
		return under([]string{"/v1", ""}, "/responses", "/responses/compact", "/responses/input_tokens",
			"/chat/completions")
	case Gemini:
		return under([]string{"/v1beta", "/v1"}, "/models/*:generateContent", "/models/*:streamGenerateContent",
			"/models/*:countTokens")
	}
	return nil
}

func under(versions []string, posts ...string) []string {
	var endpoints []string
	for _, version := range versions {
		for _, post := range posts {
			endpoints = append(endpoints, "POST "+version+post)
		}
		endpoints = append(endpoints, "GET "+version+"/models", "GET "+version+"/models/*")
	}
	return endpoints
}

// IsLoopback reports whether the target is on whichever machine dials it.
func (t Target) IsLoopback() bool { return t.Host == "localhost" || t.Address().IsLoopback() }
