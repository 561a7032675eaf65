package transfer

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
)

// clipboardImage returns the clipboard's image as a PNG, or nil if it holds none. It never returns its text.
func clipboardImage(ctx context.Context) ([]byte, error) {
	argv, provider := clipboardReader()
	if argv == nil {
		return nil, nil
	}
	// The program that owns the clipboard has to answer, and may be frozen.
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	reader := exec.CommandContext(ctx, argv[0], argv[1:]...)
	out, err := reader.StdoutPipe()
	if err == nil {
		err = reader.Start()
	}
	if errors.Is(err, exec.ErrNotFound) {
		return nil, notice.Errorf("reading an image from it needs %s", argv[0]).Hinting("install %s", provider)
	} else if err != nil {
		return nil, err
	}
	image, _ := io.ReadAll(io.LimitReader(out, maxPasted+1))
	_ = out.Close()
	// Each program fails when there is no image, and xclip may give text in its place.
	failed := reader.Wait() != nil && len(image) <= maxPasted
	if failed || !bytes.HasPrefix(image, []byte("\x89PNG\r\n\x1a\n")) {
		return nil, ctx.Err()
	}
	return image, nil
}

// clipboardReader is the command for this desktop, and the package that has it. With no desktop there is none.
func clipboardReader() (argv []string, provider string) {
	switch {
	case runtime.GOOS == "darwin":
		return []string{"pngpaste", "-"}, "pngpaste"
	case os.Getenv("WAYLAND_DISPLAY") != "":
		return []string{"wl-paste", "--type", "image/png"}, "wl-clipboard"
	case os.Getenv("DISPLAY") != "":
		return []string{"xclip", "-selection", "clipboard", "-target", "image/png", "-out"}, "xclip"
	}
	return nil, ""
}
