package doctor

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

const recordVersion = 1

// A record is a Result as it is kept.
type record struct {
	Version int    `json:"version"`
	Result  Result `json:"result"`
}

func recordFile(h home.Home, engine, harness, version, adapterDigest string) string {
	name := fmt.Sprintf("%s-%s-%s.json", harness, version, adapterDigest)
	if isLocal(engine) {
		return h.State("doctor", name)
	}
	return h.State("doctor", "engine-"+url.PathEscape(engine), name)
}

func isLocal(engine string) bool { return engine == "" || engine == pod.Local }

// Remember keeps a result for launches on that engine to consult.
func Remember(h home.Home, engine string, result Result) error {
	if err := h.Prepare(); err != nil {
		return err
	}
	return atomicfile.WriteJSON(recordFile(h, engine, result.Harness, result.Version, result.Adapter),
		record{recordVersion, result}, 0o644)
}

// Caution is what a launch should say of its harness: each time that doctor has
// failed on it, and only the first time that doctor has not seen it.
func Caution(h home.Home, engine string, adapter *adapters.Adapter, own settings.Harness) []notice.Notice {
	version := adapter.VersionFor(own)
	file := recordFile(h, engine, adapter.Name, version, adapter.Digest)
	where, command := "this machine", "git omh doctor "+adapter.Name
	if !isLocal(engine) {
		where = "the engine " + engine
		command = notice.Command("git", "omh", "doctor", adapter.Name, "--engine", engine)
	}
	var kept record
	content, err := os.ReadFile(file)
	if err == nil && json.Unmarshal(content, &kept) == nil && kept.Version == recordVersion {
		if failures := Failures(kept.Result.Rows); failures != nil {
			return []notice.Notice{
				notice.New("doctor-failed", "doctor found that %s %s fails on: %s", adapter.Title, version, notice.Some(failures, 3)).
					Hinting("correct its adapter or its version, and run %s", command),
			}
		}
		return nil
	}
	_ = os.MkdirAll(filepath.Dir(file), 0o700) // if this fails, the notice is only repeated
	told, err := os.OpenFile(file+".told", os.O_CREATE|os.O_EXCL, 0o644)
	if os.IsExist(err) {
		return nil
	} else if err == nil {
		defer told.Close()
	}
	return []notice.Notice{
		notice.New("unproved", "%s %s has not been proved on %s with this adapter", adapter.Title, version, where).
			Hinting("%s, which needs no key", command),
	}
}
