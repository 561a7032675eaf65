package distil

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
)

const (
	// folder and logFile are relative to the agent's home.
	folder      = ".omh/distil"
	logFile     = folder + "/saved.jsonl"
	logVersion  = 1
	logLimit    = 8 << 20
	keptOutputs = 50
)

// keep stores a full output, and forgets the oldest ones.
func keep(home, output string) (string, error) {
	dir := filepath.Join(home, folder)
	// Names sort by age, and stay short, since the model pays to read them.
	path := filepath.Join(dir, strconv.FormatInt(time.Now().UnixNano(), 36)+".txt")
	if err := atomicfile.Write(path, []byte(output), 0o600); err != nil {
		return "", err
	}
	names, _ := fs.Glob(os.DirFS(dir), "*.txt") // the pattern is well formed
	for _, old := range names[:max(0, len(names)-keptOutputs)] {
		os.Remove(filepath.Join(dir, old))
	}
	return path, nil
}

type saving struct {
	Version int    `json:"version"`
	Before  uint32 `json:"before"`
	After   uint32 `json:"after"`
}

func record(home string, before, after int) error {
	file, err := os.OpenFile(filepath.Join(home, logFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	return json.NewEncoder(file).Encode(saving{logVersion, uint32(before), uint32(after)})
}

// Savings add up the outputs that were shortened, in bytes.
type Savings struct {
	Outputs int   `json:"outputs"`
	Before  int64 `json:"bytes_before"`
	After   int64 `json:"bytes_after"`
}

// Saved is the number of bytes that the model was spared.
func (s Savings) Saved() int64 { return s.Before - s.After }

// ReadSavings reads the log in an agent's home. The agent can write there, so a
// line that makes no sense is skipped, and a pipe in the log's place is an error.
func ReadSavings(home *os.Root) (Savings, error) {
	var total Savings
	file, err := home.OpenFile(logFile, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return total, nil
	}
	if err != nil {
		return total, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return total, fmt.Errorf("%s is not a regular file", file.Name())
	}
	lines := bufio.NewScanner(io.LimitReader(file, logLimit))
	lines.Buffer(nil, logLimit+1)
	for lines.Scan() {
		var s saving
		if json.Unmarshal(lines.Bytes(), &s) == nil && s.Version == logVersion && s.After <= s.Before {
			total = Savings{total.Outputs + 1, total.Before + int64(s.Before), total.After + int64(s.After)}
		}
	}
	return total, lines.Err()
}
