package wire

// Version changes when a running pod can no longer serve a newer omh.
const Version = 1

// An Op is what a Request asks for.
type Op string

// The requests that a supervisor serves.
const (
	OpStatus    Op = "status"
	OpRun       Op = "run"
	OpAttach    Op = "attach"
	OpStopAgent Op = "stop-agent"
	OpShutdown  Op = "shutdown"
	OpDial      Op = "dial"
)

// The requests about attention. A supervisor whose Status has none doesn't serve them.
const (
	// OpWatch is answered with a Ready frame now, and another at each change.
	OpWatch Op = "watch"
	// OpSend queues the request's Event.Text as the agent's next message.
	OpSend Op = "send"
	// OpScreen is followed by a Stdout frame, with the text on the agent's terminal.
	OpScreen Op = "screen"
	// OpEvent is a hook's. A Stdout frame follows, with any text that should prolong the turn.
	OpEvent Op = "event"
	// OpHold keeps a turn from ending while a hook runs. A Stdin frame says that the hook has prolonged it.
	OpHold Op = "hold"
)

// A Request opens a connection.
type Request struct {
	Version int     `json:"version"`
	Op      Op      `json:"op"`
	Command Command `json:"command,omitzero"`
	Size    Size    `json:"size,omitzero"`
	Port    uint16  `json:"port,omitempty"`
	Event   Event   `json:"event,omitzero"`
	Task    Task    `json:"task,omitzero"`
}

// A Command is a program to run in the pod.
type Command struct {
	Argv []string
	// Env holds NAME=VALUE pairs, which are added to the container's environment.
	Env []string
	Dir string
	// Agent makes this the pod's one agent, which Status calls Label. An agent
	// on a terminal outlives its client. Any other process is killed with it.
	Agent bool
	Label string
	// Terminal runs the program on a pseudo-terminal and not on pipes.
	Terminal bool
	Opening  Opening `json:",omitzero"`
	// Reporting is an agent's.
	Reporting Reporting
}

// An Opening is a first message, to be typed into a program on a terminal once that has drawn the text After.
type Opening struct {
	Text  string `json:"text"`
	After string `json:"after"`
}

// Size is a terminal's size in characters.
type Size struct {
	Rows    uint16 `json:"rows"`
	Columns uint16 `json:"columns"`
}

// Status is what goes on in a pod.
type Status struct {
	// Running is whether there is an agent. Label, Interactive and Attached describe it.
	Running     bool   `json:"running"`
	Label       string `json:"label,omitempty"`
	Interactive bool   `json:"interactive"`
	Attached    bool   `json:"attached"`
	// Busy is whether a turn is in progress.
	Busy bool `json:"busy"`
	// Clients counts the commands, terminals and port connections that the host has open.
	Clients int `json:"clients"`
	// GatewayLost is set once the gateway has gone, which leaves the pod cut off.
	GatewayLost bool `json:"gateway_lost"`
	// Tasks is unset in a pod that is too old to serve OpTask.
	Tasks bool `json:"tasks,omitempty"`
	// Attention is zero in a pod that an older omh started.
	Attention Attention `json:"attention,omitzero"`
}

// A Reason lets the host tell failures apart.
type Reason string

// The failures that a host acts on.
const (
	AgentRunning Reason = "agent-running"
	NoAgent      Reason = "no-agent"
	NoTask       Reason = "no-task"
	NoProgram    Reason = "no-program"
	OtherVersion Reason = "other-version"
)

// A Failure is why a request was not served.
type Failure struct {
	Reason  Reason `json:"reason,omitempty"`
	Message string `json:"message"`
}

func (f *Failure) Error() string { return f.Message }
