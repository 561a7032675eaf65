package measure

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// A Process is the path of a running program's folder in /proc.
type Process string

// Megabytes is its proportional memory, in which a page counts once among all that share it.
func (p Process) Megabytes() (float64, error) { return p.memory("Pss") }

// PrivateMegabytes is the part of that which no other process shares.
func (p Process) PrivateMegabytes() (float64, error) {
	return p.memory("Private_Clean", "Private_Dirty")
}

// HeapMegabytes is the part that no file backs, and that the kernel can't simply drop.
func (p Process) HeapMegabytes() (float64, error) { return p.memory("Pss_Anon") }

func (p Process) memory(fields ...string) (megabytes float64, err error) {
	rollup, err := os.ReadFile(filepath.Join(string(p), "smaps_rollup"))
	if err != nil {
		return 0, err
	}
	for _, field := range fields {
		_, rest, _ := strings.Cut(string(rollup), "\n"+field+":")
		var kibibytes float64
		if _, err := fmt.Sscan(rest, &kibibytes); err != nil {
			return 0, err
		}
		megabytes += kibibytes * 1024 / 1e6
	}
	return megabytes, nil
}

// Runs reports whether that command is its only argument.
func (p Process) Runs(command string) bool {
	line, _ := os.ReadFile(filepath.Join(string(p), "cmdline"))
	_, arguments, _ := strings.Cut(string(line), "\x00")
	return arguments == command+"\x00"
}

// Busy is the processor time that it has used, with that of the children that it has waited for.
func (p Process) Busy() (busy time.Duration, err error) {
	stat, err := os.ReadFile(filepath.Join(string(p), "stat"))
	if err != nil {
		return 0, err
	}
	// After the program's name, the 12th to 15th fields are those times, in hundredths of a second.
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	for _, field := range fields[11:15] {
		ticks, err := strconv.Atoi(field)
		if err != nil {
			return 0, err
		}
		busy += time.Duration(ticks) * 10 * time.Millisecond
	}
	return busy, nil
}
