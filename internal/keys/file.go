package keys

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/recourse-svc/recourse/internal/textfile"
)

// ReadFile returns the key that is kept at path.
func ReadFile(path string) (string, error) {
	data, err := textfile.ReadFile(path, 4096)
	return strings.TrimSpace(string(data)), err
}

// LoadOrCreate returns the key at path, first storing generate() there, for
// the owner's eyes only, if there is none. Of two processes that race, both
// get the winner's key, and a crash never leaves half a key.
func LoadOrCreate(path string, generate func() string) (string, error) {
	if key, err := ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".key-*")
	if err != nil {
		return "", fmt.Errorf("create %s: %w", path, err)
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(generate() + "\n")
	if err = errors.Join(err, draft.Sync(), draft.Close()); err == nil {
		err = os.Link(draft.Name(), path)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("create %s: %w", path, err)
	}
	return ReadFile(path)
}
