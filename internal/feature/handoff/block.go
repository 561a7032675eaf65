package handoff

import (
	"fmt"
	"slices"
	"strings"
)

// MaxBlock is the most bytes that a block has.
const MaxBlock = 1_000

const (
	shownCommands = 3
	shownFiles    = 5
	shownFailures = 2
)

// The bytes that each part may take. With their labels they add up to under MaxBlock.
const (
	taskBytes          = 150
	latestBytes        = 60
	commandBytes       = 60
	pathBytes          = 36
	failedCommandBytes = 32
	messageBytes       = 70
	highestCount       = 999
)

// block is empty until the agent has done something, so a new session gets nothing
// even when its task is recorded first. The agent can write the summary, so every
// part is cleaned here again.
func (s *summary) block() string {
	if len(s.Commands)+len(s.Failures)+len(s.Files) == 0 {
		return ""
	}
	var out strings.Builder
	line := func(label, text string) {
		if text != "" {
			out.WriteString(label + text + "\n")
		}
	}
	list := func(label string, items []string) {
		line(label+"\n- ", strings.Join(items, "\n- "))
	}
	out.WriteString("Earlier in this session:\n")
	line("Task: ", clean(s.Task, taskBytes))
	if s.Latest != s.Task {
		line("Last prompt: ", clean(s.Latest, latestBytes))
	}
	list("Last commands:", s.commandLines())
	line("Files: ", strings.Join(s.fileCounts(), ", "))
	list("Unresolved errors:", s.failureLines())
	return out.String()
}

func (s *summary) commandLines() (lines []string) {
	for _, r := range last(s.Commands, shownCommands) {
		lines = append(lines, clean(r.Command, commandBytes))
	}
	return lines
}

// fileCounts puts the most touched first, and of equals the more recent.
func (s *summary) fileCounts() (counts []string) {
	for _, file := range slices.Backward(last(slices.SortedStableFunc(slices.Values(s.Files), byCount), shownFiles)) {
		counts = append(counts,
			fmt.Sprintf("%s (%d)", cleanPath(file.Path, pathBytes), min(max(file.Count, 1), highestCount)))
	}
	return counts
}

func (s *summary) failureLines() (lines []string) {
	for _, r := range last(s.Failures, shownFailures) {
		lines = append(lines,
			strings.TrimSuffix(clean(r.Command, failedCommandBytes)+": "+clean(r.Message, messageBytes), ": "))
	}
	return lines
}
