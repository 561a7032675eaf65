// Package login keeps subscription logins, one for each harness and account, for all sessions to share.
package login

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

const (
	// AccountVariable chooses the account of a launch.
	AccountVariable = "OMH_ACCOUNT"
	// NoAccount chooses the keys in the environment instead.
	NoAccount = "none"
	// DefaultAccount is the name of a login that was given none.
	DefaultAccount = "default"
	// SecretFile is the login's name in its folder.
	SecretFile = "auth.json"

	indexVersion = 1
)

// With returns getenv with the account chosen.
func With(account string, getenv func(string) string) func(string) string {
	return func(name string) string {
		if name == AccountVariable && account != "" {
			return account
		}
		return getenv(name)
	}
}

// A Login is one account's.
type Login struct {
	Account string `json:"account"`
	// Folder holds it, and whatever the harness puts beside it. Each new login
	// has a new one, so that a pod with the old is made again.
	Folder string `json:"folder"`
}

// An Index lists a harness's logins. It holds no secret.
type Index struct {
	Version int     `json:"version"`
	Current string  `json:"current"`
	Logins  []Login `json:"logins"`
}

func (i *Index) find(account string) int {
	return slices.IndexFunc(i.Logins, func(login Login) bool { return login.Account == account })
}

// A Store is one harness's logins.
type Store struct {
	home    home.Home
	harness string
}

// For returns the store of the adapter's harness.
func For(h home.Home, adapter *adapters.Adapter) Store { return Store{h, adapter.Name} }

func (s Store) path(name string) string { return s.home.State("logins", s.harness, name) }

// File is where the login's secret is.
func (s Store) File(login *Login) string {
	return filepath.Join(s.path(filepath.Base(login.Folder)), SecretFile)
}

// Read returns the index, which is empty before the first login.
func (s Store) Read() (Index, error) {
	index, file := Index{Version: indexVersion}, s.path("index.json")
	content, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return index, nil
	} else if err != nil {
		return index, err
	}
	if json.Unmarshal(content, &index) != nil || index.Version != indexVersion {
		return index, notice.Errorf("not a list of logins that this omh can read").At(s.home.Label(file), 0).
			Hinting("upgrade omh, or remove the file and log in again")
	}
	return index, nil
}

// Chosen returns the login of account, or for "" the current one. It is nil if keys are to be used.
func (s Store) Chosen(account string) (*Login, error) {
	if account == NoAccount {
		return nil, nil
	}
	index, err := s.Read()
	account = cmp.Or(account, index.Current)
	if err != nil || account == "" {
		return nil, err
	}
	if at := index.find(account); at >= 0 {
		// An agent can write in the folder, so a link there is not followed.
		if info, err := os.Lstat(s.File(&index.Logins[at])); err == nil && info.Mode().IsRegular() {
			return &index.Logins[at], nil
		}
	}
	return nil, s.missing(account)
}

func (s Store) missing(account string) error {
	return notice.Errorf("%s has no login named %s", s.harness, account).
		Hinting("log in with %s, or see the others with git omh auth",
			notice.Command("git", "omh", "auth", s.harness, "--account", account))
}

// CheckAccount refuses a name that an account can't have.
func CheckAccount(account string) error {
	if account == NoAccount {
		return notice.Usagef("%s stands for no login at all", NoAccount).Hinting("choose another name")
	} else if err := compose.CheckName(account); err != nil {
		return err.Hinting("use a name such as work")
	}
	return nil
}

// Save keeps a login in place of the account's last, and makes it the current one.
func (s Store) Save(ctx context.Context, account string, secret []byte) error {
	return s.update(ctx, func(index *Index) error {
		login := Login{account, "login-" + rand.Text()}
		index.Logins = slices.DeleteFunc(index.Logins, func(l Login) bool { return l.Account == account })
		index.Logins = append(index.Logins, login)
		index.Current = account
		return atomicfile.Write(s.File(&login), secret, 0o600)
	})
}

// Use makes an account, or NoAccount, the current one.
func (s Store) Use(ctx context.Context, account string) error {
	return s.update(ctx, func(index *Index) error {
		index.Current = account
		if account == NoAccount {
			index.Current = ""
		} else if index.find(account) < 0 {
			return s.missing(account)
		}
		return nil
	})
}

// Remove forgets a login. No other takes its place as the current one, since that would bill another account.
func (s Store) Remove(ctx context.Context, account string) error {
	return s.update(ctx, func(index *Index) error {
		account = cmp.Or(account, index.Current, DefaultAccount)
		at := index.find(account)
		if at < 0 {
			return s.missing(account)
		}
		index.Logins = slices.Delete(index.Logins, at, at+1)
		if index.Current == account {
			index.Current = ""
		}
		return nil
	})
}

// update changes the index under its lock, and then deletes each secret that it no longer names.
func (s Store) update(ctx context.Context, change func(*Index) error) error {
	if err := errors.Join(s.home.Prepare(), os.MkdirAll(s.path(""), 0o700)); err != nil {
		return err
	}
	unlock, err := atomicfile.Lock(ctx, s.path("lock"))
	if err != nil {
		return err
	}
	defer unlock()
	index, err := s.Read()
	if err != nil {
		return err
	}
	earlier := slices.Clone(index.Logins)
	if err := change(&index); err != nil {
		return err
	}
	if err := atomicfile.WriteJSON(s.path("index.json"), index, 0o600); err != nil {
		return err
	}
	for _, login := range earlier {
		if !slices.Contains(index.Logins, login) {
			err = errors.Join(err, agentdir.Dir(filepath.Dir(s.File(&login))).RemoveAll())
		}
	}
	return err
}
