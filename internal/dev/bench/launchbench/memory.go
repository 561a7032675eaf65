package launchbench

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/git-omh/git-omh/internal/dev/bench/measure"
	"github.com/git-omh/git-omh/internal/session/watcher"
)

// weigh adds up the proportional memory of every process that runs binary, on
// the host or in a pod, so that the pages they share count once.
func weigh(binary string) ([]measure.Row, error) {
	const limit = 40
	self, err := os.Stat(binary)
	if err != nil {
		return nil, err
	}
	processes, _ := filepath.Glob("/proc/[0-9]*")
	var megabytes, heap float64
	count := 0
	for _, process := range processes {
		if program, err := os.Stat(filepath.Join(process, "exe")); err != nil || !os.SameFile(program, self) {
			continue
		}
		p := measure.Process(process)
		held, err := p.Megabytes()
		if err != nil {
			continue
		}
		if p.Runs(watcher.Command) {
			// There is one for all sessions, and the suite attention weighs it. The pages that it shares still count.
			own, _ := p.PrivateMegabytes()
			megabytes += held - own
		} else {
			own, _ := p.HeapMegabytes()
			megabytes, heap = megabytes+held, heap+own
			count++
		}
	}
	if count < 3 {
		return nil, fmt.Errorf(
			"found %d processes of omh, and a session has a launcher, a supervisor and a gateway", count)
	}
	return []measure.Row{
		{
			Work: fmt.Sprintf("an idle session's %d omh processes", count), Got: megabytes, Unit: "MB",
			Target: fmt.Sprintf("under %d MB", limit), Met: megabytes < limit,
		},
		{Work: "their heaps, which a further session adds", Got: heap, Unit: "MB", Target: "under 10 MB", Met: heap < 10},
	}, nil
}
