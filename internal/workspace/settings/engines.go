package settings

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
)

// Engine is an [engines.NAME] table: a Podman, or a Kubernetes cluster.
type Engine struct {
	Podman                                        string
	Kubernetes, Namespace, Registry, RuntimeClass string
}

// engineDefinitions are personal, since an engine gets the user's code and keys.
func engineDefinitions() []Definition {
	key := func(name, example, doc string, check func(string) error, field func(*Engine) *string) Definition {
		return Definition{
			Key: "engines.*." + name, Type: Text, Class: PersonalOnly, Example: example, Doc: doc, check: check,
			store: func(s *Settings, key Key, v Value) {
				engine := s.Engines[key[1]]
				*field(&engine) = v.Text()
				put(&s.Engines, key[1], engine)
			},
		}
	}
	return []Definition{
		{
			Key: "engine", Type: Text, Class: PersonalOnly, Default: "local", Example: `"big"`, check: checkArgument,
			Doc:   "Where new sessions run: local, or the name of a table under [engines].",
			store: func(s *Settings, _ Key, v Value) { s.Engine = v.Text() },
		},
		key("podman", `"ssh://build-box"`, "A Podman: ssh://HOST, or a name from `podman system connection list`.",
			checkPodman, func(e *Engine) *string { return &e.Podman }),
		key("kubernetes", `"staging"`, "A cluster, by the name of its context in kubectl.",
			checkArgument, func(e *Engine) *string { return &e.Kubernetes }),
		key("namespace", `"agents"`, "The cluster's namespace for omh's pods.",
			checkArgument, func(e *Engine) *string { return &e.Namespace }),
		key("registry", `"registry.example.com/me"`, "Where omh pushes images for the cluster to pull.",
			checkRegistry, func(e *Engine) *string { return &e.Registry }),
		key("runtime_class", `"gvisor"`, "The cluster's RuntimeClass for omh's pods, such as gVisor's or Kata's.",
			checkArgument, func(e *Engine) *string { return &e.RuntimeClass }),
	}
}

// checkArgument refuses what another program would take for an option.
func checkArgument(word string) error {
	if word == "" || word != strings.TrimSpace(word) || strings.HasPrefix(word, "-") {
		return errors.New("it can't be empty, start with -, or have spaces around it")
	}
	return nil
}

// checkRegistry wants a host, since Podman and a cluster's nodes would each complete a short name in their own way.
func checkRegistry(word string) error {
	host, _, _ := strings.Cut(word, "/")
	valid, _ := regexp.MatchString(`^[A-Za-z0-9][A-Za-z0-9.-]*(:[0-9]+)?(/[a-z0-9][a-z0-9._-]*)*/?$`, word)
	if !valid || !strings.ContainsAny(host, ".:") && host != "localhost" {
		return errors.New("it must be a host and a path in lower case, with no https:// and no tag")
	}
	return nil
}

func checkPodman(word string) error {
	if err := checkArgument(word); err != nil || !strings.Contains(word, "://") {
		return err
	}
	address, err := url.Parse(word)
	if err != nil {
		return errors.New("it is not an address")
	}
	_, hasPassword := address.User.Password()
	switch {
	case hasPassword:
		return errors.New("it has a password, and ssh takes a key")
	case address.Scheme == "ssh":
		return checkArgument(address.Hostname())
	case address.Scheme == "unix" && address.Host == "":
		return nil
	}
	return errors.New("it is neither ssh://HOST nor unix:///SOCKET")
}
