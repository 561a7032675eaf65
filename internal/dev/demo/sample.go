package main

import (
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/testrepos"
)

func catalogue() testrepos.Files {
	return testrepos.Files{
		"rules/testing.md":       "Run the tests before you say that you are done.\n",
		"rules/python-style.md":  "Give every Python function type hints.\n",
		"skills/review/SKILL.md": "---\nname: review\ndescription: Reviews a change for mistakes.\n---\nRead the diff twice.\n",
	}
}

func project() testrepos.Files {
	return testrepos.Files{
		"AGENTS.md":            "This is a greeter in POSIX shell. `sh test.sh` tests it.\n",
		"greet.sh":             "echo \"Helo, $1\"\n",
		"test.sh":              "[ \"$(sh greet.sh Ada)\" = 'Hello, Ada!' ] || { echo \"want 'Hello, Ada!', got '$(sh greet.sh Ada)'\"; exit 1; }\n",
		".omh/settings.toml":   "[use]\nrules = [\"testing\"]\n",
		".omh/hooks/test.json": "{ \"on\": \"turn-end\", \"check\": \"sh test.sh\" }\n",
	}
}

// script ends its turn too early once, so that the project's check sends it back.
func script() scripted.Script {
	return scripted.Script{
		scripted.Run("sed -i s/Helo/Hello/ greet.sh"),
		scripted.Say("Fixed the spelling."),
		scripted.Run(`sed -i 's/\$1/&!/' greet.sh && git commit -qam 'Fix the greeting'`),
		scripted.Say(
			"Fixed the spelling. The project's check also wanted an exclamation mark, so I added it and committed."),
	}
}
