package bert

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"qtr/internal/download"
)

const vocabularyFile = "vocab.txt"

// A Spec pins an encoder exactly, so that a model always meets the vectors that it was trained on.
type Spec struct {
	// Source is a Hugging Face repository, or an absolute folder if Revision is empty.
	Source           string `json:"source"`
	Revision         string `json:"revision,omitempty"`
	File             string `json:"file"`
	SHA256           string `json:"sha256"`
	VocabularySHA256 string `json:"vocabulary_sha256"`
	Casing
	// Layers is how many of the encoder's layers run; 0 means all.
	Layers int `json:"layers,omitempty"`
}

// Default is all-MiniLM-L6-v2 with 8-bit weights.
var Default = Spec{
	Source:           "Xenova/all-MiniLM-L6-v2",
	Revision:         "751bff37182d3f1213fa05d7196b954e230abad9",
	File:             "onnx/model_quantized.onnx",
	SHA256:           "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
	VocabularySHA256: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
	Casing:           Casing{Lowercase: true, StripAccents: true},
}

// modelFiles are the names under which exporters leave a BERT, fastest first.
var modelFiles = []string{"onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx"}

// Resolve pins the encoder in a folder or in a Hugging Face repository, given as
// OWNER/NAME or OWNER/NAME@REVISION, and copies its files into the cache.
func Resolve(ctx context.Context, source string) (Spec, error) {
	spec, err := locate(ctx, source)
	if err == nil && spec != Default {
		err = spec.pinFiles(ctx)
	}
	if err != nil {
		return Spec{}, fmt.Errorf("encoder %s: %w", source, err)
	}
	return spec, nil
}

func locate(ctx context.Context, source string) (Spec, error) {
	if info, err := os.Stat(source); err == nil && info.IsDir() {
		dir, err := filepath.Abs(source)
		return Spec{Source: dir}, err
	}
	if source == Default.Source {
		return Default, nil
	}
	repo, revision, pinned := strings.Cut(source, "@")
	if !regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*$`).MatchString(repo) {
		return Spec{}, errors.New("neither a folder nor a Hugging Face repository such as " + Default.Source)
	}
	if !pinned {
		revision = "main"
	}
	commit, err := download.HubFile{Repo: repo, Revision: revision, Name: vocabularyFile}.Commit(ctx)
	return Spec{Source: repo, Revision: commit}, err
}

func (s *Spec) pinFiles(ctx context.Context) error {
	vocabulary, err := s.file(ctx, vocabularyFile)
	if err != nil {
		return err
	}
	s.VocabularySHA256 = vocabulary.SHA256
	if s.Casing, err = s.readCasing(ctx); err != nil {
		return err
	}
	for _, name := range modelFiles {
		if model, err := s.file(ctx, name); !errors.Is(err, fs.ErrNotExist) {
			s.File, s.SHA256 = name, model.SHA256
			return err
		}
	}
	return fmt.Errorf("it has none of %s; export it to ONNX first", strings.Join(modelFiles, ", "))
}

func (s *Spec) readCasing(ctx context.Context) (Casing, error) {
	const name = "tokenizer_config.json"
	var text strings.Builder
	if err := s.fetch(ctx, name, &text); err != nil {
		return Casing{}, fmt.Errorf("%s must say whether it is cased: %w", name, err)
	}
	// The defaults are BertTokenizer's: lower case, and accents go with the capitals.
	config := struct {
		Lowercase    bool  `json:"do_lower_case"`
		StripAccents *bool `json:"strip_accents"`
	}{Lowercase: true}
	if err := json.Unmarshal([]byte(text.String()), &config); err != nil {
		return Casing{}, fmt.Errorf("%s: %w", name, err)
	}
	if config.StripAccents == nil {
		config.StripAccents = &config.Lowercase
	}
	return Casing{config.Lowercase, *config.StripAccents}, nil
}

// Download puts the encoder's files in the cache.
func (s Spec) Download(ctx context.Context) error {
	_, err := s.read(ctx, vocabularyFile, s.VocabularySHA256)
	if err == nil {
		_, err = s.read(ctx, s.File, s.SHA256)
	}
	return err
}

// Downloaded reports whether the encoder's files are in the cache, undamaged.
func (s Spec) Downloaded() bool {
	_, vocabulary := download.Find(s.VocabularySHA256)
	_, model := download.Find(s.SHA256)
	return vocabulary && model
}

func (s Spec) read(ctx context.Context, name, checksum string) ([]byte, error) {
	file, err := s.file(ctx, name, checksum)
	switch {
	case errors.Is(err, download.ErrChecksum):
		return nil, fmt.Errorf("%s of the encoder %s is not the pinned file (%w); try again, and check HF_ENDPOINT or the folder", name, s.Source, err)
	case errors.Is(err, fs.ErrNotExist) && s.Revision == "":
		return nil, fmt.Errorf("the encoder is no longer in %s; run 'qtr setup --encoder DIR' with a copy of it", s.Source)
	case err != nil:
		return nil, fmt.Errorf("cannot get the encoder %s: %w", s.Source, err)
	}
	return os.ReadFile(file.Path)
}

func (s Spec) file(ctx context.Context, name string, checksums ...string) (download.File, error) {
	return download.Get(ctx, checksums, func(w io.Writer) error { return s.fetch(ctx, name, w) })
}

func (s Spec) fetch(ctx context.Context, name string, w io.Writer) error {
	if s.Revision == "" {
		return download.Copy(w, filepath.Join(s.Source, name))
	}
	return download.HubFile{Repo: s.Source, Revision: s.Revision, Name: name}.Fetch(ctx, w)
}
