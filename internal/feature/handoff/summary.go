package handoff

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"
)

const summaryVersion = 1

// The summary keeps more files and failures than the block shows, since a count can
// grow and a newer failure can be resolved.
const (
	keptFiles    = 200
	keptFailures = 20
	keptText     = 300
)

// A summary is all that the block needs of a journal. Its lists have the newest last.
type summary struct {
	Version int    `json:"version"`
	Task    string `json:"task,omitempty"`
	// Latest is the last prompt after the first.
	Latest   string    `json:"latest,omitempty"`
	Commands []run     `json:"commands,omitempty"`
	Failures []run     `json:"failures,omitempty"`
	Files    []touches `json:"files,omitempty"`
	// Failed counts every failure, mended or not.
	Failed int `json:"failed,omitempty"`
}

type run struct {
	// ID is a hash of the whole command, which is stored redacted and cut short.
	ID      string `json:"id"`
	Command string `json:"command"`
	Message string `json:"message,omitempty"`
}

type touches struct {
	Path  string `json:"path"`
	Count int    `json:"count"`
}

// fold adds a journal's records. project is taken off the front of paths.
func (s *summary) fold(journal, project string) {
	for r := range records(journal) {
		switch {
		case strings.TrimSpace(r.value) == "":
		case r.kind == Task && s.Task == "":
			s.Task = r.value
		case r.kind == Task:
			s.Latest = r.value
		case r.kind == File:
			s.touch(strings.TrimPrefix(path.Clean(r.value), path.Clean(project)+"/"))
		case r.kind == Command || r.kind == Error:
			s.ran(r)
		}
	}
	s.tidy()
}

func (s *summary) ran(r record) {
	if r.kind == Error {
		s.Failed++
	}
	command := withoutSetup(r.value)
	if command == "" {
		return
	}
	this := run{ID: fmt.Sprintf("%.8x", sha256.Sum256([]byte(oneLine(command)))), Command: command}
	same := func(other run) bool { return other.ID == this.ID }
	s.Commands = last(append(slices.DeleteFunc(s.Commands, same), this), shownCommands)
	s.Failures = slices.DeleteFunc(s.Failures, same)
	if r.kind == Error {
		this.Message = r.detail
		s.Failures = last(append(s.Failures, this), keptFailures)
	}
}

func (s *summary) touch(file string) {
	count := 1
	if i := slices.IndexFunc(s.Files, func(t touches) bool { return t.Path == file }); i >= 0 {
		count += s.Files[i].Count
		s.Files = slices.Delete(s.Files, i, i+1)
	}
	if len(s.Files) >= keptFiles {
		least := slices.Index(s.Files, slices.MinFunc(s.Files, byCount))
		s.Files = slices.Delete(s.Files, least, least+1)
	}
	s.Files = append(s.Files, touches{file, count})
}

// tidy redacts and shortens what is left after folding, which is far less work than
// doing so for every record.
func (s *summary) tidy() {
	s.Task, s.Latest = clean(s.Task, keptText), clean(s.Latest, keptText)
	for _, runs := range [][]run{s.Commands, s.Failures} {
		for i, r := range runs {
			runs[i].Command, runs[i].Message = clean(r.Command, keptText), clean(tellingLine(r.Message), keptText)
		}
	}
	for i, file := range s.Files {
		s.Files[i].Path = cleanPath(file.Path, keptText)
	}
}

func byCount(a, b touches) int { return cmp.Compare(a.Count, b.Count) }

func last[T any](list []T, n int) []T { return list[max(len(list)-n, 0):] }
