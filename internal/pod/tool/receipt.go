package tool

import (
	"encoding/json"
	"os"
	"strings"
)

// ReceiptVersion is the version of a Receipt's format.
const ReceiptVersion = 1

// ReceiptFile is written last into a tool's folder, so a folder without it is a broken install.
const ReceiptFile = ".omh-receipt.json"

// A Receipt says what came of a Request.
type Receipt struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
	Release string `json:"release,omitempty"`
	// Nearest says that the release is not the one asked for, which can't be had.
	Nearest bool `json:"nearest,omitempty"`
	// Programs are paths inside the tool's folder.
	Programs []string `json:"programs,omitempty"`
	// Failure is why there is no tool, and Absent says that trying again soon won't help.
	Failure string `json:"failure,omitempty"`
	Absent  bool   `json:"absent,omitempty"`
}

// Folder is the name of the tool's folder.
func (r Receipt) Folder() string {
	return strings.NewReplacer(":", "+", "/", "+").Replace(r.Name + "@" + r.Release)
}

// ReadReceipt returns the receipt in a file, if it is a whole one of this version.
func ReadReceipt(file string) (receipt Receipt, found bool) {
	content, err := os.ReadFile(file)
	found = err == nil && json.Unmarshal(content, &receipt) == nil && receipt.Version == ReceiptVersion
	return receipt, found
}
