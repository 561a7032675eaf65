package pod

import (
	"os"
	"path/filepath"
	"runtime"

	"github.com/git-omh/git-omh/internal/notice"
)

// GuestBinary returns the Linux build of omh for pods of an architecture: this one, or one that lies beside it.
func GuestBinary(arch string) (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil || runtime.GOOS == "linux" && arch == runtime.GOARCH {
		return self, err
	}
	guest := filepath.Join(filepath.Dir(self), "git-omh-linux-"+arch)
	if _, err := os.Stat(guest); err != nil {
		return "", notice.Errorf("the engine's pods need a build of omh for linux/%s, at %s", arch, guest).
			Hinting("in omh's source: make install GUESTS=%s; or copy it there from a release's archive", arch)
	}
	return guest, nil
}
