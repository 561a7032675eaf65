package settings

import (
	"slices"
	"sync"
	"time"

	"github.com/git-omh/git-omh/base"
)

// Definitions lists every setting, in the order that reports and docs use.
var Definitions = sync.OnceValue(func() []Definition {
	return slices.Concat(podDefinitions(), policyDefinitions(), tableDefinitions(), modelDefinitions())
})

func podDefinitions() []Definition {
	return []Definition{{
		Key: "carry_in", Type: List, Example: `["config/dev.env", "certs/*.pem"]`, check: checkInside, stricter: subset,
		Doc:   "Ignored files, folders or globs that are copied into each new session.",
		store: func(s *Settings, _ Key, v Value) { s.CarryIn = v.Words },
	}, {
		Key: "mounts", Type: List, Example: `["../protocols", "~/datasets"]`, stricter: subset,
		Doc:   "Folders that the agent can read, each at /mnt/NAME. A relative path starts at the checkout.",
		store: func(s *Settings, _ Key, v Value) { s.Mounts = v.Words },
	}, {
		Key: "setup", Type: Text, Class: Free, Example: `"npm ci"`,
		Doc: "A command that runs once in each new session, inside the pod. " +
			"A repository's is disclosed as a hook is.",
		store: func(s *Settings, _ Key, v Value) { s.Setup = v.Text() },
	}, {
		Key: "on_start", Type: Text, Class: Free, Example: `"make migrate"`,
		Doc: "A command that runs each time a pod starts, after its services. " +
			"A repository's is disclosed as a hook is.",
		store: func(s *Settings, _ Key, v Value) { s.OnStart = v.Text() },
	}, {
		Key: "tools", Type: List, Example: `["shellcheck", "node@22"]`, check: checkTool, stricter: noNewForeignTool,
		Doc: "conda-forge packages that the pod gets, beside its stacks' toolchains. " +
			"Only a repository's tool from elsewhere, such as npm:prettier, needs trust.",
		store: func(s *Settings, _ Key, v Value) { s.Tools = v.Words },
	}, {
		Key: "services", Type: List, Class: Free, Example: `["postgres@17", "redis"]`, check: checkService,
		Doc:   "Servers that each session gets on its loopback: postgres, redis, mysql, or a [service.NAME].",
		store: func(s *Settings, _ Key, v Value) { s.Services = v.Words },
	}, {
		Key:     "base_image",
		Type:    Text,
		Default: base.DefaultImage,
		Example: `"localhost/debian:trixie"`,
		check:   checkWord,
		Doc:     "The image that the pod's images are built from. One without apt must have bash, git and jq.",
		store:   func(s *Settings, _ Key, v Value) { s.BaseImage = v.Text() },
	}, {
		Key: "packages", Type: List, Example: `["postgresql-client"]`, check: checkWord, stricter: subset,
		Doc:   "Debian packages that are added to the agent's image.",
		store: func(s *Settings, _ Key, v Value) { s.Packages = v.Words },
	}, {
		Key: "idle_timeout", Type: Text, Class: Free, Default: "30m", Example: `"2h"`, check: checkDuration,
		Doc:   "How long a pod may sit idle before it stops itself. \"0\" is for ever.",
		store: func(s *Settings, _ Key, v Value) { s.IdleTimeout, _ = time.ParseDuration(v.Text()) },
	}, {
		Key: "memory_limit", Type: Text, Example: `"4g"`, check: checkSize, stricter: smaller,
		Doc:   "The most memory that the agent's container may use.",
		store: func(s *Settings, _ Key, v Value) { s.MemoryLimit = sizeOf(v.Text()) },
	}, {
		Key: "cpus", Type: Number, Example: "2", check: checkPositive, stricter: lower,
		Doc:   "How many processors the agent's container may use.",
		store: func(s *Settings, _ Key, v Value) { s.CPUs = v.Number() },
	}, {
		Key: "pids_limit", Type: Integer, Example: "2048", check: checkPositive, stricter: lower,
		Doc:   "The most processes that the agent's container may hold.",
		store: func(s *Settings, _ Key, v Value) { s.PidsLimit = int64(v.Number()) },
	}}
}

func policyDefinitions() []Definition {
	return []Definition{{
		Key: "git", Type: Text, Default: GitPrivate, Choices: []string{GitOff, GitPrivate}, Example: `"off"`,
		Doc:   "Whether the agent gets a private git directory with the history, or no git at all.",
		store: func(s *Settings, _ Key, v Value) { s.Git = v.Text() },
	}, {
		Key:     "network",
		Type:    Text,
		Default: NetworkAllowlist,
		Choices: []string{NetworkNone, NetworkAllowlist, NetworkOpen},
		Example: `"none"`,
		Doc:     "What the agent may reach besides its model: nothing, the allowed hosts, or any public host.",
		store:   func(s *Settings, _ Key, v Value) { s.Network = v.Text() },
	}, {
		Key:      "allow_hosts",
		Type:     List,
		Example:  `["github.com", "*.example.com:8443"]`,
		check:    checkHost,
		stricter: subset,
		Doc:      "Hosts that the agent may reach, with wildcards and ports.",
		store:    func(s *Settings, _ Key, v Value) { s.AllowHosts = v.Words },
	}, {
		Key:      "forward_ports",
		Type:     List,
		Example:  `["5432", "6380:localhost:6379"]`,
		check:    checkForward,
		stricter: subset,
		Doc:      "Services that appear on the pod's loopback: PORT, HOST:PORT or POD_PORT:HOST:PORT.",
		store:    func(s *Settings, _ Key, v Value) { s.ForwardPorts = v.Words },
	}, {
		Key: "forge", Type: Text, Default: ForgeOff, Choices: []string{ForgeOff, ForgeRead}, Example: `"read"`,
		Doc:   "Whether the agent gets a gh that can read all that yours can. The token stays in the gateway.",
		store: func(s *Settings, _ Key, v Value) { s.Forge = v.Text() },
	}, {
		Key: "deny_commands", Type: List, Example: `["terraform apply"]`, stricter: superset,
		Doc:   "Commands that the guard refuses, besides its own list.",
		store: func(s *Settings, _ Key, v Value) { s.DenyCommands = v.Words },
	}, {
		Key:     "hook_policy",
		Type:    Text,
		Class:   OnlyStricter,
		Default: PolicyDisclose,
		Choices: []string{PolicyAsk, PolicyDisclose},
		Example: `"ask"`,
		Doc:     "Whether a repository's new or changed hooks are shown and run, or wait for your agreement.",
		store:   func(s *Settings, _ Key, v Value) { s.HookPolicy = v.Text() },
	}, {
		Key: "rules_budget", Type: Integer, Example: "16000", check: checkPositive, stricter: lower,
		Doc:   "The most bytes that the composed rules may take, where that is less than a harness's own cap.",
		store: func(s *Settings, _ Key, v Value) { s.RulesBudget = int(v.Number()) },
	}, {
		Key: "budget", Type: Number, Class: PersonalOnly, Example: "5", check: checkPositive,
		Doc:   "The most that one session's models may cost, at your prices. --budget overrides it.",
		store: func(s *Settings, _ Key, v Value) { s.Budget = v.Number() },
	}, {
		Key: "scopes", Type: List, Class: PersonalOnly, Example: `["work", "public"]`, check: checkWord,
		Doc:   "This machine's tags. A scoped rule or source is composed when it shares one.",
		store: func(s *Settings, _ Key, v Value) { s.Scopes = v.Words },
	}, {
		Key: "compose_roots", Type: List, Class: PersonalOnly, Example: `["~/src"]`,
		Doc:   "Folders that are searched for AGENTS.COMPOSE.md.",
		store: func(s *Settings, _ Key, v Value) { s.ComposeRoots = v.Words },
	}, {
		Key: "notify", Type: List, Class: PersonalOnly, Default: NotifyTerminal, Example: `["desktop", "~/bin/page-me"]`,
		Doc: "How you are told that a session needs you: terminal, desktop, " +
			"or a shell command that reads the event as JSON.",
		store: func(s *Settings, _ Key, v Value) { s.Notify = v.Words },
	}}
}
