package settings

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/docker/go-units"

	"github.com/git-omh/git-omh/internal/pod/policy"
)

func checkWord(word string) error {
	invisible := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	if word == "" || word[0] == '-' || strings.ContainsFunc(word, invisible) {
		return fmt.Errorf("%q must be one word that doesn't start with -", word)
	}
	return nil
}

func checkVersion(word string) error {
	misplaced := func(r rune) bool { return r != '.' && r != '+' && needsQuotes(r) }
	if word == "" || !unicode.IsDigit(rune(word[0])) || strings.ContainsFunc(word, misplaced) {
		return fmt.Errorf("%q is not an exact version", word)
	}
	return nil
}

func checkInside(path string) error {
	if !filepath.IsLocal(path) || strings.HasPrefix(path, "~") {
		return fmt.Errorf("%q points outside the repository", path)
	}
	return nil
}

func checkDuration(word string) error {
	if d, err := time.ParseDuration(word); err != nil || d < 0 {
		return fmt.Errorf("%q is not a duration", word)
	}
	return nil
}

func checkPositive(word string) error {
	if n, err := strconv.ParseFloat(word, 64); err != nil || !(n > 0 && n < 1<<53) {
		return errors.New("it must be more than zero")
	}
	return nil
}

func checkPrice(word string) error {
	if n, err := strconv.ParseFloat(word, 64); err != nil || !(n >= 0 && n < 1<<53) {
		return errors.New("it must be zero or more")
	}
	return nil
}

func checkSize(word string) error {
	if sizeOf(word) <= 0 {
		return fmt.Errorf("%q is not a size", word)
	}
	return nil
}

func sizeOf(word string) int64 {
	size, _ := units.RAMInBytes(word)
	return size
}

func checkURL(word string) error {
	if u, err := url.Parse(word); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("it must be an http or https URL")
	}
	return nil
}

func checkHost(word string) error {
	_, err := policy.ParseHostPattern(word)
	return err
}

func checkForward(word string) error {
	_, err := ParseForward(word)
	return err
}

// A Forward makes Target, as the host sees it, answer on a port of the pod's loopback.
type Forward struct {
	PodPort string
	Target  string
}

// ParseForward reads an item of forward_ports.
func ParseForward(word string) (Forward, error) {
	podPort, target := "", word
	if isPort(word) {
		target = "localhost:" + word
	} else if first, rest, _ := strings.Cut(word, ":"); isPort(first) {
		podPort, target = first, rest
		if isPort(rest) {
			target = "localhost:" + rest
		}
	}
	host, port, err := net.SplitHostPort(target)
	if err != nil || checkWord(host) != nil || !isPort(port) {
		return Forward{}, fmt.Errorf("%q is not PORT, HOST:PORT or POD_PORT:HOST:PORT", word)
	}
	if podPort == "" {
		podPort = port
	}
	return Forward{PodPort: podPort, Target: target}, nil
}

func isPort(word string) bool {
	port, err := strconv.ParseUint(word, 10, 16)
	return err == nil && port > 0
}
