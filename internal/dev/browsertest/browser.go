// Package browsertest drives Chromium for the tests of omh's pages.
package browsertest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// A Browser is one tab of Chromium, driven over the DevTools protocol on a pair of pipes.
type Browser struct {
	t       *testing.T
	in      *os.File
	out     *os.File
	replies *bufio.Reader
	tab     string
	sent    *int
}

// Open starts Chromium, which ends with the test.
func Open(t *testing.T) *Browser {
	t.Helper()
	theirIn, in, err := os.Pipe()
	must(t, err)
	out, theirOut, err := os.Pipe()
	must(t, err)
	home := t.TempDir()
	cmd := exec.Command("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--remote-debugging-pipe", "--user-data-dir="+home)
	if os.Getuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
	// Every process of Chromium's holds its standard error, so Wait outlasts the last that writes to home.
	cmd.ExtraFiles, cmd.Stderr, cmd.WaitDelay = []*os.File{theirIn, theirOut}, new(strings.Builder), 10*time.Second
	must(t, cmd.Start())
	theirIn.Close()
	theirOut.Close()
	t.Cleanup(func() {
		in.Close() // Chromium ends with its pipe
		_ = cmd.Wait()
		out.Close()
	})

	b := &Browser{t: t, in: in, out: out, replies: bufio.NewReader(out), sent: new(0)}
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", `{"url": "about:blank"}`, &tab)
	b.call("Target.attachToTarget", fmt.Sprintf(`{"targetId": %q, "flatten": true}`, tab.TargetID), &tab)
	b.tab = tab.SessionID
	b.call("Runtime.enable", "{}", nil)
	b.call("Log.enable", "{}", nil)
	b.call("Emulation.setFocusEmulationEnabled", `{"enabled": true}`, nil)
	return b
}

func quoted(text string) string {
	content, _ := json.Marshal(text)
	return string(content)
}

// call fails the test on a script's error, and on anything that the page's policy stops.
func (b *Browser) call(method, parameters string, result any) {
	b.t.Helper()
	*b.sent++
	const request = `{"id": %d, "sessionId": %q, "method": %q, "params": %s}` + "\x00"
	_, err := fmt.Fprintf(b.in, request, *b.sent, b.tab, method, parameters)
	must(b.t, err)
	must(b.t, b.out.SetReadDeadline(time.Now().Add(2*time.Minute)))
	for {
		text, err := b.replies.ReadString(0)
		must(b.t, err)
		var reply struct {
			ID            int
			Method        string
			Result, Error json.RawMessage
		}
		must(b.t, json.Unmarshal([]byte(text[:len(text)-1]), &reply))
		switch {
		case reply.Error != nil, reply.Method == "Runtime.exceptionThrown",
			reply.Method == "Log.entryAdded" && strings.Contains(text, "Content Security Policy"):
			b.t.Fatalf("%s: %s", method, text)
		case reply.ID == *b.sent && result != nil:
			must(b.t, json.Unmarshal(reply.Result, result))
			return
		case reply.ID == *b.sent:
			return
		}
	}
}

// Value evaluates an expression, in which one and all find elements, and returns it as text.
func (b *Browser) Value(expression string) string {
	b.t.Helper()
	const script = `{
		const one = (selector) => document.querySelector(selector);
		const all = (selector) => [...document.querySelectorAll(selector)];
		try { String(%s) } catch (error) { String(error) }
	}`
	var reply struct{ Result struct{ Value string } }
	b.call("Runtime.evaluate", `{"expression": `+quoted(fmt.Sprintf(script, expression))+`}`, &reply)
	return reply.Result.Value
}

// Await waits until an expression has a value that holds want.
func (b *Browser) Await(expression, want string) {
	b.t.Helper()
	deadline := time.Now().Add(time.Minute)
	for got := b.Value(expression); !strings.Contains(got, want); got = b.Value(expression) {
		if time.Now().After(deadline) {
			b.t.Fatalf("%s is %.2000q, which lacks %q", expression, got, want)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// Is checks an expression now.
func (b *Browser) Is(expression string, want any) {
	b.t.Helper()
	if got := b.Value(expression); got != fmt.Sprint(want) {
		b.t.Errorf("%s is %.2000q, want %v", expression, got, want)
	}
}

// Visit loads a page afresh, even if only its fragment differs from the last.
func (b *Browser) Visit(address string) {
	b.t.Helper()
	b.call("Page.navigate", `{"url": "about:blank"}`, nil)
	b.call("Page.navigate", `{"url": `+quoted(address)+`}`, nil)
}

// For returns the browser as a subtest's.
func (b *Browser) For(t *testing.T) *Browser {
	sub := *b
	sub.t = t
	return &sub
}

// Prefer sets the colour scheme, to light or dark.
func (b *Browser) Prefer(scheme string) {
	b.t.Helper()
	const features = `{"features": [{"name": "prefers-color-scheme", "value": %q}]}`
	b.call("Emulation.setEmulatedMedia", fmt.Sprintf(features, scheme), nil)
}

// Screenshot writes the window as a PNG file.
func (b *Browser) Screenshot(file string) {
	b.t.Helper()
	var reply struct{ Data []byte }
	b.call("Page.captureScreenshot", "{}", &reply)
	must(b.t, os.WriteFile(file, reply.Data, 0o644))
}

// Resize sets the size of the window.
func (b *Browser) Resize(width, height int) {
	b.t.Helper()
	const metrics = `{"width": %d, "height": %d, "deviceScaleFactor": 1, "mobile": false}`
	b.call("Emulation.setDeviceMetricsOverride", fmt.Sprintf(metrics, width, height), nil)
}

// Mouse scrolls to the first element that a selector finds, and raises events in its middle.
func (b *Browser) Mouse(selector string, events ...string) {
	b.t.Helper()
	point := b.Value("((node) => { node.scrollIntoView({block: 'nearest'}); const box = node.getBoundingClientRect();" +
		"return `\"x\": ${box.x + box.width / 2}, \"y\": ${box.y + box.height / 2}` })(one(" + quoted(selector) + "))")
	if !strings.HasPrefix(point, `"x"`) {
		b.t.Fatalf("%s: %s", selector, point)
	}
	for _, event := range events {
		const parameters = `{"type": %q, "button": "left", "clickCount": 1, %s}`
		b.call("Input.dispatchMouseEvent", fmt.Sprintf(parameters, event, point), nil)
	}
}

// Click presses and releases the mouse on an element.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	b.Mouse(selector, "mousePressed", "mouseReleased")
}

// Press presses and releases a key.
func (b *Browser) Press(key string) {
	b.t.Helper()
	code := map[string]int{"Tab": 9, "Enter": 13, "ArrowDown": 40, "/": 191}[key]
	for _, event := range []string{"keyDown", "keyUp"} {
		const parameters = `{"type": %q, "key": %q, "windowsVirtualKeyCode": %d}`
		b.call("Input.dispatchKeyEvent", fmt.Sprintf(parameters, event, key, code), nil)
	}
}

// Write enters text where the focus is.
func (b *Browser) Write(text string) {
	b.t.Helper()
	b.call("Input.insertText", `{"text": `+quoted(text)+`}`, nil)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
