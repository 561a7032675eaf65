package graphbench

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

func netTree(ctx context.Context) (string, error) {
	root, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return "", fmt.Errorf("go env GOROOT: %w", err)
	}
	return filepath.EvalSymlinks(filepath.Join(strings.TrimSpace(string(root)), "src", "net"))
}

// copyTree makes a project of modules net0, net1 and so on. Every file differs
// from its other copies, or the cache would parse only one of them.
func copyTree(net, project string, copies int) error {
	for i := range copies {
		module := fmt.Sprintf("net%d", i)
		err := fs.WalkDir(os.DirFS(net), ".", func(name string, entry fs.DirEntry, err error) error {
			target := filepath.Join(project, module, name)
			switch {
			case err != nil:
				return err
			case entry.IsDir():
				return os.MkdirAll(target, 0o755)
			case filepath.Ext(name) != ".go":
				return nil
			}
			content, err := os.ReadFile(filepath.Join(net, name))
			if err != nil {
				return err
			}
			content = bytes.ReplaceAll(content, []byte(`"net"`), []byte(`"`+module+`"`))
			content = bytes.ReplaceAll(content, []byte(`"net/`), []byte(`"`+module+`/`))
			return os.WriteFile(target, fmt.Appendf(content, "// %s\n", module), 0o644)
		})
		if err != nil {
			return err
		}
		err = os.WriteFile(filepath.Join(project, module, "go.mod"), []byte("module "+module+"\n"), 0o644)
		if err != nil {
			return err
		}
	}
	// A scan reads every file that changed in the last two seconds, and in a real project few have.
	time.Sleep(2 * time.Second)
	return nil
}

// edit adds a function to a source file of middling size.
func edit(project string) error {
	file, err := os.OpenFile(filepath.Join(project, "net0", "http", "cookie.go"), os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = fmt.Fprintf(file, "\nfunc added%d() { SetCookie(nil, nil) }\n", time.Now().UnixNano())
	return err
}
