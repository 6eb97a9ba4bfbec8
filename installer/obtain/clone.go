package obtain

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/client"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"metalready/probes/base/lazy"
	"metalready/probes/base/plainfile"
)

// Repository is a git repository that is reached over HTTP.
type Repository struct {
	Address string // without a login
	Name    string // of the folder that it makes
	Branch  string // or tag; "" for the usual one
	Part    string // the subfolder or file that the address points at, or ""
	login   *url.Userinfo
}

var (
	overSSH = lazy.Regexp(`^(?:ssh://)?git@([\w.-]+)[:/](.+)$`)
	// withoutScheme is an address as papers print it.
	withoutScheme = lazy.Regexp(`^[\w.-]+\.(com|org|io|co|net|dev|edu)/[^/]+/[^/]+`)
	// inBrowser is the address of a page that shows a folder or a file.
	inBrowser = lazy.Regexp(`^(/[^/]+/.+?)(?:/-)?/(?:tree|blob)/([^/]+)/?(.*)$`)
)

// ParseAddress gives nil for a text that is no address. One for SSH is taken over HTTPS, which needs no key.
func ParseAddress(text string) *Repository {
	if plainfile.Present(text) {
		return nil
	}
	text = overSSH().ReplaceAllString(strings.TrimPrefix(strings.TrimSpace(text), "git+"), "https://$1/$2")
	if withoutScheme().MatchString(text) {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" {
		return nil
	}
	r := &Repository{login: address.User}
	place := path.Clean("/" + address.Path)
	if match := inBrowser().FindStringSubmatch(place); match != nil {
		place, r.Branch, r.Part = match[1], match[2], match[3]
	}
	r.Address = (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: place}).String()
	r.Name = cmp.Or(strings.Trim(strings.TrimSuffix(path.Base(place), ".git"), "./"), "project")
	return r
}

// IsIn reports whether a folder is a clone of the repository, on the branch that is asked for.
func (r *Repository) IsIn(folder string) bool {
	clone, err := git.PlainOpen(folder)
	if err != nil {
		return false
	}
	origin, originErr := clone.Remote(git.DefaultRemoteName)
	head, headErr := clone.Head()
	if originErr != nil || headErr != nil || r.Branch != "" && head.Name().Short() != r.Branch {
		return false
	}
	return slices.ContainsFunc(origin.Config().URLs, func(address string) bool {
		other := ParseAddress(address)
		return other != nil && strings.TrimSuffix(other.Address, ".git") == strings.TrimSuffix(r.Address, ".git")
	})
}

// Clone makes the folder, with the history that dates the project. It runs no hook, and fetches no submodule.
func (r *Repository) Clone(ctx context.Context, web *http.Client, folder string) error {
	for _, scheme := range []string{"http", "https"} {
		client.InstallProtocol(scheme, githttp.NewClient(web))
	}
	options := git.CloneOptions{URL: r.Address, SingleBranch: r.Branch != ""}
	if r.login != nil {
		password, _ := r.login.Password()
		options.Auth = &githttp.BasicAuth{Username: r.login.Username(), Password: password}
	}
	clone := func(reference plumbing.ReferenceName) error {
		options.ReferenceName = reference
		return intoNew(folder, func(draft string) error {
			_, err := git.PlainCloneContext(ctx, draft, false, &options)
			return err
		})
	}
	if r.Branch == "" {
		return plainly(clone(plumbing.HEAD))
	}
	err := clone(plumbing.NewBranchReferenceName(r.Branch))
	if errors.Is(err, git.NoMatchingRefSpecError{}) {
		err = clone(plumbing.NewTagReferenceName(r.Branch))
	}
	return plainly(err)
}

// plainly leaves out the web page that the library's errors quote.
func plainly(err error) error {
	switch {
	case errors.Is(err, transport.ErrRepositoryNotFound), errors.Is(err, transport.ErrAuthenticationRequired), errors.Is(err, transport.ErrAuthorizationFailed):
		return errors.New("there is no repository at that address, or it is private")
	case errors.Is(err, git.NoMatchingRefSpecError{}):
		return errors.New("it has no branch or tag of that name")
	}
	return err
}
