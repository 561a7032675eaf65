package paths

import (
	"os"
	"strings"
)

// Getenv returns one of the container's variables. Some harnesses start an MCP server
// with next to no environment, so the container's first process is asked too.
func Getenv(name string) string {
	if value, isSet := os.LookupEnv(name); isSet {
		return value
	}
	environ, _ := os.ReadFile("/proc/1/environ") // outside a container it is not ours to read
	for variable := range strings.SplitSeq(string(environ), "\x00") {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}
