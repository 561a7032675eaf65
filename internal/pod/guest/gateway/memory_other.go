//go:build !linux

package gateway

import "errors"

func hideMemory() error { return errors.ErrUnsupported }
