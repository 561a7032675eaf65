package launch

import (
	"os"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// noteDifferences says what the harness does differently in a pod. Few users are affected, and
// nothing mends it, so each is said once on a machine.
func (l *Launcher) noteDifferences(m models) {
	for _, provider := range m.differing {
		mark := l.Home.State("told", l.Adapter.Name+"."+provider.Name)
		told, _ := os.ReadFile(mark) // without it, the note is said
		if string(told) == provider.Note {
			continue
		}
		l.User.Notify(notice.New("differs-in-pod", "%s", provider.Note))
		_ = atomicfile.Write(mark, []byte(provider.Note), 0o600) // if this fails, the note is only repeated
	}
}
