package eval

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

const (
	defaultName  = "default"
	quatrainName = "quatrain"
	batsName     = "bats"
	tianLinear   = "tian-lr"
	tianForest   = "tian-rf"
	wordsName    = "words"
	// pairForest is the forest of the experiment on leaks.
	pairForest = "pair-rf"
)

// ModelNames lists the methods that can be cross-validated.
func ModelNames() []string {
	return []string{defaultName, quatrainName, batsName, tianLinear, tianForest, wordsName, pairForest}
}

func (s *study) methods() map[string]method {
	methods := map[string]method{
		defaultName:  (*study).trainedDefault,
		quatrainName: (*study).trainedQuatrain,
		batsName:     batsAt(s.Cutoff),
		tianLinear:   tian(logisticRegression),
		tianForest:   tian(randomForest),
		wordsName:    (*study).words,
		pairForest:   (*study).pairForest,
	}
	for _, cutoff := range cutoffs {
		methods[cutoffName(cutoff)] = batsAt(cutoff)
	}
	if s.onPairs() {
		methods[defaultName], methods[quatrainName] = (*study).networkWithWords, (*study).networkOnPairs
	}
	return methods
}

func (s *study) methodOf(name string) method {
	if builtIn, ok := s.methods()[name]; ok {
		return builtIn
	}
	return modelFile(name)
}

func checkModel(name, protocol string) error {
	if slices.Contains(ModelNames(), name) {
		return nil
	}
	if _, err := os.Stat(name); err != nil {
		return fmt.Errorf("there is no model %q; use a file from 'qtr train', or any of %s", name, strings.Join(ModelNames(), ", "))
	}
	if protocol == Paper || protocol == Generated {
		return fmt.Errorf("a model file needs diffs, which the protocol %s lacks", protocol)
	}
	return nil
}
