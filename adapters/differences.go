package adapters

// A Difference is one between the harness on its own and in a pod, with its reason.
type Difference struct {
	// Alone and InPod list what it has only there: "tool NAME", "model NAME" or
	// "METHOD HOST/PATH", where * stands for any text.
	Alone []string `toml:"alone"`
	InPod []string `toml:"in_pod"`
	Why   string   `toml:"why"`
}
