package settings

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/git-omh/git-omh/internal/pod/tool"
)

// Service is a [service.NAME] table: a container image that runs beside the agent.
type Service struct {
	Image string
	Args  []string
	Env   map[string]string
	// Port is waited for, and Data is the folder that outlives the pod. Both are optional.
	Port int
	Data string
}

func environmentDefinitions() []Definition {
	return []Definition{
		{
			Key: "env.*", Type: Text, Example: `"test"`,
			Doc:   "A variable for every program in the agent's container.",
			store: func(s *Settings, key Key, v Value) { put(&s.Env, key[1], v.Text()) },
		},
		serviceKey("image", Text, `"docker.io/library/mongo:8"`, "The image of a service.", checkWord,
			func(s *Service, _ Key, v Value) { s.Image = v.Text() }),
		serviceKey("args", List, `["--quiet"]`, "Replaces the image's command.", nil,
			func(s *Service, _ Key, v Value) { s.Args = v.Words }),
		serviceKey("env.*", Text, `"1"`, "A variable in the service's container.", nil,
			func(s *Service, key Key, v Value) { put(&s.Env, key[3], v.Text()) }),
		serviceKey("port", Integer, "27017", "The port that is open once the service is ready.", checkPort,
			func(s *Service, _ Key, v Value) { s.Port = int(v.Number()) }),
		serviceKey("data", Text, `"/data/db"`, "The service's folder that outlives the pod.", checkAbsolute,
			func(s *Service, _ Key, v Value) { s.Data = v.Text() }),
	}
}

func serviceKey(
	name string, kind Type, example, doc string, check func(string) error, set func(*Service, Key, Value),
) Definition {
	return Definition{Key: "service.*." + name, Type: kind, Example: example, Doc: doc, check: check,
		store: func(s *Settings, key Key, v Value) {
			service := s.Service[key[1]]
			set(&service, key, v)
			put(&s.Service, key[1], service)
		}}
}

func checkTool(word string) error {
	_, err := tool.Parse(word)
	return err
}

func checkService(word string) error {
	if request, err := tool.Parse(word); err != nil || request.Foreign() {
		return fmt.Errorf("%q is not NAME or NAME@VERSION", word)
	}
	return nil
}

func checkPort(word string) error {
	if !isPort(word) {
		return errors.New("it must be between 1 and 65535")
	}
	return nil
}

func checkAbsolute(word string) error {
	if !path.IsAbs(word) || path.Clean(word) == "/" {
		return fmt.Errorf("%q is not a folder below /", word)
	}
	return nil
}

// noNewForeignTool lets a repository name conda-forge's packages freely, as its version files do.
func noNewForeignTool(theirs, own Value) bool {
	return !slices.ContainsFunc(theirs.Words, func(word string) bool {
		request, _ := tool.Parse(word) // checked when it was read
		return request.Foreign() && !slices.Contains(own.Words, word)
	})
}
