package bundle

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"

	"pimux/sessions/store"
	"pimux/sessions/view"
)

// Import unpacks an archive, or pi-crew's run-export.json, into the into. The id follows from the
// file's content, so a second import of it changes nothing.
func Import(ctx context.Context, into store.Store, name string) (id string, err error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a file")
	case info.Size() > MaxSize:
		return "", fmt.Errorf("it is larger than the limit of %d MiB", MaxSize>>20)
	}
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	fill, err := open(ctx, file, info.Size())
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, io.NewSectionReader(file, 0, info.Size())); err != nil {
		return "", err
	}
	id = fmt.Sprintf("%.4x", sum.Sum(nil))
	if into.Read(id, view.Brief).Imported != "" {
		return id, nil
	}
	return id, into.Import(id, fill)
}

// open checks a file, and returns the function that writes its session into a folder.
func open(ctx context.Context, file *os.File, size int64) (func(dir string) error, error) {
	start := make([]byte, 256)
	n, _ := file.ReadAt(start, 0) // a short file has a short start
	if bytes.HasPrefix(bytes.TrimLeft(start[:n], "\ufeff \t\r\n"), []byte("{")) {
		return openCrew(file, size)
	}
	limited := &limitedReaderAt{file, maxDirectory}
	archive, err := zip.NewReader(limited, size)
	if limited.left < 0 {
		return nil, err
	}
	limited.left = math.MaxInt64
	if err != nil {
		return nil, fmt.Errorf("it is neither a whole bundle of `pimux export` nor a run-export.json (%w)", err)
	}
	headers := make([]*zip.FileHeader, len(archive.File))
	for i, f := range archive.File {
		headers[i] = &f.FileHeader
	}
	if err := checkHeaders(headers); err != nil {
		return nil, err
	}
	// An archive that was unpacked and packed again has lost its comment.
	if archive.Comment != comment && strings.HasPrefix(archive.Comment, "pimux ") {
		return nil, fmt.Errorf("it is a %.40q, and this pimux reads a %q: upgrade pimux", archive.Comment, comment)
	}
	if _, err := fs.Stat(archive, store.ImportedView); err != nil {
		return nil, fmt.Errorf("it has no %s, so it is not a bundle of `pimux export`", store.ImportedView)
	}
	return func(dir string) error {
		for _, f := range archive.File {
			if err := cmp.Or(ctx.Err(), unpack(f, dir)); err != nil {
				return fmt.Errorf("%s: %w", f.Name, err)
			}
		}
		return nil
	}, nil
}

func unpack(f *zip.File, dir string) error {
	if f.Mode().IsDir() {
		return nil
	}
	name := filepath.Join(dir, f.Name)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	in, err := f.Open()
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	if err = errors.Join(err, out.Close()); err != nil || !isState(f.Name) {
		return err
	}
	data, err := os.ReadFile(name)
	return cmp.Or(err, checkLists(data))
}
