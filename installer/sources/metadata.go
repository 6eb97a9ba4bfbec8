package sources

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"math"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"metalready/installer/store"
	"metalready/probes/pep508"
)

const maxMetadataBytes = 16 << 20

// metadata gives a wheel's METADATA, which is empty if the wheel is malformed. It is kept where
// the page has the wheel's hash, since it can then never change.
func (s *Sources) metadata(ctx context.Context, l link) (data []byte, err error) {
	address := l.address()
	question := append(s.question("metadata", address), l.hash)
	if kept, found := s.Memo.Get(question); found {
		return kept, nil
	}
	err = store.Retry(ctx, func() (err error) {
		if l.hasMetadata && address.Scheme != "file" {
			data, err = s.publishedMetadata(ctx, *address)
			if !errors.Is(err, store.ErrNotOffered) { // a mirror may copy the page's word and not the file
				return err
			}
		}
		data, err = s.metadataInside(ctx, l)
		return err
	})
	if err == nil && len(data) > 0 && l.hash != "" {
		s.Memo.Put(question, data)
	}
	return data, err
}

// publishedMetadata fetches the file of PEP 658.
func (s *Sources) publishedMetadata(ctx context.Context, wheel url.URL) ([]byte, error) {
	wheel.Path, wheel.RawPath = wheel.Path+".metadata", wheel.EscapedPath()+".metadata"
	ctx, cancel := context.WithTimeout(ctx, pageDeadline)
	defer cancel()
	response, err := store.Get(ctx, s.indexClient(), wheel.String(), http.Header{})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(io.LimitReader(response.Body, maxMetadataBytes))
}

func (s *Sources) metadataInside(ctx context.Context, l link) ([]byte, error) {
	if address := l.address(); address.Scheme == "file" {
		file, err := os.Open(address.Path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		size, err := file.Seek(0, io.SeekEnd)
		return metadataOf(l, file, size), err
	}
	file, err := openRemote(ctx, s.indexClient(), l, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := metadataOf(l, file, file.size)
	return data, file.failure
}

func metadataOf(l link, wheel io.ReaderAt, size int64) []byte {
	archive, err := zip.NewReader(wheel, size)
	if err != nil {
		return nil
	}
	name, _ := l.release()
	at := slices.IndexFunc(archive.File, func(file *zip.File) bool {
		folder, isMetadata := strings.CutSuffix(file.Name, ".dist-info/METADATA")
		return isMetadata && !strings.Contains(folder, "/") && strings.HasPrefix(pep508.Normalize(folder), name)
	})
	if at < 0 {
		return nil
	}
	file, err := archive.File[at].Open()
	if err != nil {
		return nil
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxMetadataBytes))
	if err != nil {
		return nil
	}
	return data
}
