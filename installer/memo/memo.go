// Package memo keeps answers between runs, so that a question need not be asked twice.
package memo

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/goccy/go-json"

	"metalready/assets"
)

// Folder has one file for each question. An answer can hold a token, as the links on a private
// index's page do, so it is encrypted with its question, which has the login and is not stored.
// That also shows any damage. A failure only costs time, so none is reported. "" keeps nothing.
type Folder string

// Get gives what Put was given for the same question, by this version of the app. A question is
// anything that JSON can encode.
func (f Folder) Get(question any) (answer []byte, found bool) {
	path, seal, ok := f.entry(question)
	if !ok {
		return nil, false
	}
	sealed, err := os.ReadFile(path)
	if err != nil {
		return nil, false
	}
	answer, err = seal.Open(nil, nil, sealed, nil)
	return answer, err == nil
}

// Put writes in place, since a reader takes half a file for a damaged one.
func (f Folder) Put(question any, answer []byte) {
	path, seal, ok := f.entry(question)
	if ok && os.MkdirAll(string(f), 0o700) == nil {
		_ = os.WriteFile(path, seal.Seal(nil, nil, answer, nil), 0o600)
	}
}

// Forget deletes an answer.
func (f Folder) Forget(question any) {
	if path, _, ok := f.entry(question); ok {
		_ = os.Remove(path)
	}
}

// Load is Get for an answer that Save has encoded.
func (f Folder) Load(question, answer any) (found bool) {
	data, found := f.Get(question)
	return found && json.Unmarshal(data, answer) == nil
}

// Save is Put for anything that JSON can encode.
func (f Folder) Save(question, answer any) {
	if data, err := json.Marshal(answer); err == nil {
		f.Put(question, data)
	}
}

func (f Folder) entry(question any) (path string, seal cipher.AEAD, ok bool) {
	worded, err := json.Marshal([]any{assets.Version, question})
	if f == "" || err != nil {
		return "", nil, false
	}
	key := sha256.Sum256(worded)
	block, _ := aes.NewCipher(key[:]) // the key has a valid length
	seal, err = cipher.NewGCMWithRandomNonce(block)
	return filepath.Join(string(f), fmt.Sprintf("%x", sha256.Sum256(key[:]))), seal, err == nil
}

const day = 24 * time.Hour

// Prune deletes the answers that were written over a month ago. It looks once a day.
func (f Folder) Prune(now time.Time) {
	stamp := filepath.Join(string(f), "pruned")
	last, err := os.Stat(stamp)
	if f == "" || err == nil && now.Sub(last.ModTime()) < day {
		return
	}
	entries, _ := os.ReadDir(string(f))
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && now.Sub(info.ModTime()) > 30*day {
			_ = os.Remove(filepath.Join(string(f), entry.Name()))
		}
	}
	_ = os.WriteFile(stamp, []byte(now.String()), 0o600)
}
