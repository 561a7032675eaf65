package review

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// Version is that of every format in this package.
const Version = 1

// A stored value is a file among a session's state, where the agent can't write.
type stored[T any] struct {
	Version int `json:"version"`
	Value   T   `json:"value"`
}

func save[T any](path string, value T) error {
	return atomicfile.WriteJSON(path, stored[T]{Version, value}, 0o600)
}

// load returns nil if there is no file.
func load[T any](path string) (*T, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var file stored[T]
	err = json.Unmarshal(content, &file)
	if file.Version > Version {
		return nil, notice.Errorf("a newer omh wrote this, in version %d", file.Version).
			At(path, 0).
			Hinting("upgrade git omh")
	} else if err != nil {
		return nil, notice.Errorf("the file is damaged: %w", err).
			At(path, 0).
			Hinting("remove it; the session's work is not in it")
	}
	return &file.Value, nil
}
