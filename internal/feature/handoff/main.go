package handoff

import (
	"fmt"
	"os"
	"slices"
)

// Main runs "restore", which prints the block at the start of a session. It takes
// the folder from DirVariable, and the worktree's path from OMH_PROJECT_DIR.
func Main(args []string) int {
	dir := os.Getenv(DirVariable)
	if !slices.Equal(args, []string{"restore"}) || dir == "" {
		fmt.Fprintf(os.Stderr, "omh: handoff takes the verb restore, and needs %s\n", DirVariable)
		return 2
	}
	block, err := restore(dir, os.Getenv("OMH_PROJECT_DIR"))
	if err != nil {
		fmt.Fprintln(os.Stderr, "omh: handoff:", err)
		return 1
	}
	fmt.Print(block)
	return 0
}
