package installer

import (
	"fmt"
	"os"

	"github.com/landlock-lsm/go-landlock/landlock"
)

// confine hides the other files of the gateway's container, such as the logins of MCP
// servers, from this process and from mise. A kernel without Landlock hides nothing.
func confine(writable string) error {
	err := landlock.V2.BestEffort().RestrictPaths(
		landlock.RODirs("/usr", "/bin", "/lib", "/lib64", "/etc", "/opt/omh", "/proc", "/sys").IgnoreIfMissing(),
		landlock.RWDirs(writable, os.TempDir()).WithRefer(),
		landlock.RWDirs("/dev"),
	)
	if err != nil {
		return fmt.Errorf("confine the installer: %w", err)
	}
	return nil
}
