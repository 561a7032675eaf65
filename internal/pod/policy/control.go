package policy

// ControlVersion is the version of the messages on the gateway's control socket.
const ControlVersion = 1

// An Update is what the host sends on the control socket.
type Update struct {
	Version int    `json:"version"`
	Policy  Policy `json:"policy,omitzero"`
	// Allow, unless it is nil, is added to the policy in force. An update of any newer kind sets it
	// to an empty list, so that an older gateway, which reads only that, changes nothing.
	Allow []string `json:"allow,omitzero"`
	// KeepRoutes puts Policy in force with the routes, their keys,
	// the proxy and the limit on tokens that the gateway already has.
	KeepRoutes bool `json:"keep_routes,omitempty"`
	// Renews is a route's Renewal. The connection then stays open for as long as that route
	// lasts: the gateway sends a line whenever it wants a new key, and the host answers with a Key.
	Renews string `json:"renews,omitempty"`
	// Relays makes the connection the gateway's way to what is Relayed: it opens a stream for each target.
	Relays bool `json:"relays,omitempty"`
}

// A Key is a route's new headers, or why there are none.
type Key struct {
	Headers map[string]string `json:"headers,omitempty"`
	Error   string            `json:"error,omitempty"`
}

// A Receipt is the gateway's answer to an Update.
type Receipt struct {
	Error string `json:"error,omitempty"`
	// Understood is unset by an older gateway, which knows only Policy and Allow.
	Understood bool `json:"understood,omitempty"`
	// Limits is unset by a gateway that is too old to enforce a policy's.
	Limits bool `json:"limits,omitempty"`
}
