package tryout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/copied"
	"github.com/git-omh/git-omh/podman"
)

// EngineVariable has the address of a second user's Podman, under scripts/with-engine.
const EngineVariable = "OMH_TEST_ENGINE"

// Engine is that Podman's name in a user's settings.
const Engine = "far"

// Owner is shared by the throwaway users, so that a harness and its tools are sent to the engine only once.
const Owner copied.Owner = "tests"

// UseEngine makes that Podman the default engine of an OMH_HOME, if there is one.
func UseEngine(omhHome string) error {
	address := os.Getenv(EngineVariable)
	if address == "" {
		return nil
	}
	file := filepath.Join(omhHome, "settings.toml")
	rest, _ := os.ReadFile(file) // most tests have none
	settings := fmt.Sprintf("engine = %q\nengines.%[1]s.podman = %q\n%s", Engine, address, rest)
	return errors.Join(
		atomicfile.Write(file, []byte(settings), 0o644),
		atomicfile.Write(filepath.Join(omhHome, "state", "engines", "owner"), []byte(Owner), 0o600))
}

// FarPodman connects to that Podman.
func FarPodman() *podman.Remote {
	cache, _ := CacheHome()
	return podman.NewRemote(os.Getenv(EngineVariable), Owner, filepath.Join(cache, "omh", "engines", Engine))
}

// RemoveFarPods removes the pods that an OMH_HOME has there.
func RemoveFarPods(omhHome string) error {
	if os.Getenv(EngineVariable) == "" {
		return nil
	}
	return removePods(context.Background(), FarPodman(), omhHome)
}

func removePods(ctx context.Context, runner pod.Runner, omhHome string) error {
	pods, err := runner.ListPods(ctx, "omh.home="+omhHome)
	for _, listed := range pods {
		err = errors.Join(err, runner.RemovePod(ctx, listed.Name))
	}
	return err
}
