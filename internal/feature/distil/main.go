package distil

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
)

const usage = `usage: omh guest distil output SCRIPT   shorten the script's successful output, given on standard input
       omh guest distil rewrite SCRIPT  print a script that does the same and shortens its own output
       omh guest distil run COMMAND…    what a rewritten script calls`

// Main is the guest command distil. The verbs output and rewrite print nothing
// when the output or the script should stay as it is.
func Main(args []string) int {
	home := os.Getenv("HOME")
	switch {
	case len(args) == 2 && args[0] == "output":
		output, err := io.ReadAll(io.LimitReader(os.Stdin, maxOutput+1))
		if err == nil && len(output) <= maxOutput {
			fmt.Print(distil(home, string(output), scriptNoise(args[1])))
		}
	case len(args) == 2 && args[0] == "rewrite":
		if self, err := os.Executable(); err == nil {
			fmt.Print(rewrite(args[1], notice.Command(self, "guest", "distil", "run")))
		}
	case len(args) >= 2 && args[0] == "run":
		return runner{home, os.Stdout, os.Stderr, 30 * time.Second}.run(args[1:])
	default:
		fmt.Fprintln(os.Stderr, usage)
		return 2
	}
	return 0
}
