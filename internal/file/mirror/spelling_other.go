//go:build !darwin

package mirror

func spelling(name string) string { return name }
