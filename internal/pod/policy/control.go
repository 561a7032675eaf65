package policy

// ControlVersion is the version of the messages on the gateway's control socket.
const ControlVersion = 1

// An Update is what the host sends on the control socket.
type Update struct {
	Version int    `json:"version"`
	Policy  Policy `json:"policy,omitzero"`
	// Allow, if set, is added to the policy in force, and Policy is not read.
	Allow []string `json:"allow,omitempty"`
}

// A Receipt is the gateway's answer to an Update.
type Receipt struct {
	Error string `json:"error,omitempty"`
}
