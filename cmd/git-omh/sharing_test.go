package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestSharing's scripts have two more commands:
//
//	once TEXT…    the model's last request must hold each text exactly once
//	never TEXT…   it must hold none of them
func TestSharing(t *testing.T) {
	runScripts(t, "sharing", commands{"once": eachSent(1), "never": eachSent(0)})
}

func eachSent(times int) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, texts []string) {
		wrong := map[string]int{}
		for _, text := range texts {
			if got := lastRequest(ts).Count(text); got != times {
				wrong[text] = got
			}
		}
		if len(wrong) > 0 {
			ts.Fatalf("each should reach the model %d times, and these did not: %v", times, wrong)
		}
	}
}
