package sources

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// installed is what omh has put into this catalogue, which tells an older version from a local edit.
// It is the user's own record: a lock could claim any entry, and so overwrite it.
type installed struct {
	Version int                `json:"version"`
	Entries map[string]receipt `json:"entries"`
}

type receipt struct {
	URL  string `json:"url"`
	Hash string `json:"hash"`
	// Declined is a later version that was not installed, because the user had edited this one.
	Declined string `json:"declined,omitempty"`
}

func installedPath(h home.Home) string { return h.State("installed.json") }

func readInstalled(h home.Home) (installed, error) {
	record := installed{Version: formatVersion}
	content, err := os.ReadFile(installedPath(h))
	if err == nil {
		err = json.Unmarshal(content, &record)
	}
	if record.Entries == nil {
		record.Entries = map[string]receipt{}
	}
	label := h.Label(installedPath(h))
	switch {
	case record.Version > formatVersion:
		return record, notice.Errorf("a newer omh wrote it").At(label, 0).Hinting("upgrade git omh")
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return record, notice.Errorf("%w", err).At(label, 0).
			Hinting("remove it; entries that differ from their pins then count as your own edits")
	}
	return record, nil
}

func (i installed) write(h home.Home) error { return atomicfile.WriteJSON(installedPath(h), i, 0o644) }

// Notices says when the catalogue is behind the repository's lock.
// It fetches nothing and hashes nothing, so a launch can afford it.
func Notices(
	h home.Home, repo compose.RepoFiles, resolved *settings.Settings, profile *compose.Profile,
) []notice.Notice {
	if len(resolved.Sources) == 0 {
		return nil
	}
	declared, declaredErr := Declared(resolved)
	lock, lockErr := ReadLock(repo)
	record, recordErr := readInstalled(h)
	if faults := notice.Faults(errors.Join(declaredErr, lockErr, recordErr)); faults != nil {
		return []notice.Notice{notice.New("bad-source", "%v", faults[0]).Hinting("%s", notice.HintOf(faults[0]))}
	}
	// An entry that [use] names is reported as missing already.
	accounted := map[string]bool{}
	for _, entry := range profile.Entries {
		accounted[Pinned{Kind: entry.Kind, Name: entry.Name}.key()] = true
	}
	var notices []notice.Notice
	var behind []string
	for _, source := range declared {
		pin, pinned := lock.pinOf(source)
		if !pinned {
			notices = append(notices, notice.New("unpinned-source", "%s has no pin for the source %s",
				LockFile, source.Name).
				Hinting("git omh sync --update"))
		}
		for _, entry := range pin.Entries {
			use, explicit := resolved.Lookup("use", string(entry.Kind))
			selected := !explicit || slices.Contains(use.Value.Words, compose.Everything) ||
				slices.Contains(use.Value.Words, entry.Name)
			had := record.Entries[entry.key()]
			if selected &&
				(!accounted[entry.key()] || had.URL == source.URL && had.Hash != entry.Hash && had.Declined != entry.Hash) {
				behind = append(behind, entry.Kind.Noun()+" "+entry.Name)
			}
		}
	}
	if behind != nil {
		notices = append(notices, notice.New("sources-behind", "your catalogue lacks what this repository pins: %s",
			notice.Some(behind, 8)).
			Hinting("git omh sync"))
	}
	return notices
}
