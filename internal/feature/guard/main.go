package guard

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
)

// homeSuffix ends the variables that name a harness's folder, such as CODEX_HOME.
const homeSuffix = "_HOME"

// Main is the command guard: [--deny PATTERN]… [--login PATH]… SCRIPT. It prints
// the reason if it refuses the script. A hook captures that, so the status is always 0.
func Main(args []string) int {
	var rules Rules
	flags := flag.NewFlagSet("guard", flag.ContinueOnError)
	flags.Func("deny", "", appendTo(&rules.Deny))
	flags.Func("login", "", appendTo(&rules.Logins))
	return judge(flags, args, func(script string) (string, error) {
		vars := folderVariables(os.Environ())
		reason := rules.refusal(script, startDir(), vars)
		if reason != "" {
			_ = record(vars["HOME"], reason) // the refusal stands whether or not it is counted
		}
		return reason, nil
	})
}

// GitMain is Main for git calls that can't work in the pod: --mode off SCRIPT,
// or --mode private [--remote NAME]… SCRIPT. It prints the offending call.
func GitMain(args []string) int {
	var remotes []string
	flags := flag.NewFlagSet("git guard", flag.ContinueOnError)
	mode := flags.String("mode", "", "")
	flags.Func("remote", "", appendTo(&remotes))
	return judge(flags, args, func(script string) (string, error) {
		if *mode != GitOff && *mode != GitPrivate {
			return "", fmt.Errorf("--mode is %q, and not off or private", *mode)
		}
		return refusedGit(script, startDir(), *mode, remotes), nil
	})
}

func judge(flags *flag.FlagSet, args []string, refusal func(script string) (string, error)) int {
	flags.SetOutput(io.Discard)
	// The script is set aside first, since it may look like a flag.
	last := len(args) - 1
	err := flags.Parse(args[:max(last, 0)])
	if err == nil && (last < 0 || flags.NArg() > 0) {
		err = errors.New("it takes flags and then one script")
	}
	reason := ""
	if err == nil {
		reason, err = refusal(args[last])
	}
	if err != nil {
		// A hook shows only what is captured, and a guard must not fall silent.
		reason = fmt.Sprintf("omh's %s was called wrongly: %v", flags.Name(), err)
	}
	if reason != "" {
		fmt.Println(reason)
	}
	return 0
}

func appendTo(list *[]string) func(string) error {
	return func(value string) error {
		*list = append(*list, value)
		return nil
	}
}

// startDir is where the script starts. Some harnesses run hooks elsewhere than
// their shell, which is then most likely in the worktree.
func startDir() string {
	if dir, err := os.Getwd(); err == nil && within(dir, worktree) {
		return dir
	}
	return worktree
}

func folderVariables(environ []string) map[string]string {
	vars := map[string]string{}
	for _, entry := range environ {
		if name, value, _ := strings.Cut(entry, "="); name == "HOME" || strings.HasSuffix(name, homeSuffix) {
			vars[name] = value
		}
	}
	return vars
}
