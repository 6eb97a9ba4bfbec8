package network

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"metalready/assets"
	"metalready/probes/base/address"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/stored"
)

type pipMemory struct {
	Circumstances string
	Answer        pipAnswer
}

var variableOfPips = regexp.MustCompile(`^(PIP_|XDG_|HOME=|SSL_CERT_|\w+_CA_BUNDLE=)`)

// circumstances is a digest of all that pip's answer follows from. It also gives the latest change among its files.
func (a pipAnswer) circumstances(python string) (digest string, latest time.Time) {
	hash := sha256.New()
	variables := slices.DeleteFunc(os.Environ(), func(entry string) bool { return !variableOfPips.MatchString(entry) })
	fmt.Fprintln(hash, python, assets.PipSettings, slices.Sorted(slices.Values(variables)), a)
	for _, path := range a.DependsOn {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(hash, path, info.Size(), info.Mode(), info.ModTime().UnixNano())
			latest = slices.MaxFunc([]time.Time{latest, info.ModTime()}, time.Time.Compare)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), latest
}

func recallPip(file, python string) *pipAnswer {
	var memory pipMemory
	data, err := plainfile.Read(file, plainfile.Small)
	if err != nil || json.Unmarshal(data, &memory) != nil {
		return nil
	}
	if now, _ := memory.Answer.circumstances(python); now != memory.Circumstances {
		return nil
	}
	return &memory.Answer
}

// rememberPip keeps no answer that may hold a login or a token, nor one whose files changed as pip read them.
func rememberPip(file, python string, answer pipAnswer, asked time.Time) {
	maySecret := func(text string) bool { return strings.Contains(text, "@") || address.Public(text) != text }
	digest, latest := answer.circumstances(python)
	if file == "" || latest.After(asked) || slices.ContainsFunc(slices.Concat(answer.Indexes, answer.Links, []string{answer.Proxy}), maySecret) {
		return
	}
	if data, err := json.Marshal(pipMemory{digest, answer}); err == nil {
		_ = stored.WritePrivate(file, data) // or pip is asked again
	}
}
