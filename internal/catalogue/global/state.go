package global

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/trust"
)

const stateVersion = 1

// state is all that Off needs. Each step is recorded before it is taken, so a kill strands nothing.
type state struct {
	Version int `json:"version"`
	// Written is the SHA-256 of what omh last wrote. Any other content is a hand edit.
	Written string `json:"written"`
	// Sources are those that the user agreed to.
	Sources []trust.Item `json:"sources"`
	Links   []link       `json:"links"`
	// Servers are what omh has put into editors' own files.
	Servers []serverList `json:"servers,omitempty"`
	// Made lists the folders that were made for links, outermost first.
	Made []string `json:"made,omitempty"`
}

type link struct {
	Path string `json:"path"`
	// Kept is where the file that was at Path is now.
	Kept string `json:"kept,omitempty"`
	// Written is set for a copy: the hashes of what omh may have written there.
	Written []string `json:"written,omitempty"`
}

func stateFile(h home.Home) string { return h.State("global.json") }

func readState(h home.Home) (s state, err error) {
	content, err := os.ReadFile(stateFile(h))
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err == nil {
		err = json.Unmarshal(content, &s)
	}
	label := h.Label(stateFile(h))
	switch {
	case err == nil && s.Version > stateVersion:
		return s, notice.Errorf("has version %d, and this omh reads version %d", s.Version, stateVersion).At(label, 0).
			Hinting("upgrade omh")
	case err != nil || s.Version != stateVersion:
		return s, notice.Errorf("the record of what was linked can't be read").At(label, 0).
			Hinting("remove it and run git omh global apply, which finds your own files again by their ending %s",
				keptSuffix)
	}
	return s, nil
}

func (s *state) save(h home.Home) error {
	s.Version = stateVersion
	return atomicfile.WriteJSON(stateFile(h), s, 0o600)
}

// linkAt returns the record of a load point, adding one if need be.
func (s *state) linkAt(path string) *link {
	for i := range s.Links {
		if s.Links[i].Path == path {
			return &s.Links[i]
		}
	}
	s.Links = append(s.Links, link{Path: path})
	return &s.Links[len(s.Links)-1]
}

// recordOf returns the record of a path, which is empty if there is none.
func (s *state) recordOf(path string) link {
	at := slices.IndexFunc(s.Links, func(l link) bool { return l.Path == path })
	if at < 0 {
		return link{}
	}
	return s.Links[at]
}
