// Evaluates CUE programs on the release of CUE that the kinitiras webhook is built with, and in the webhook's way:
// each input is a file of its own beside the program, and the verdict is decoded into a struct.
//
// Reads one JSON request a line, and writes one JSON verdict a line.
package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"runtime"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/parser"
)

type request struct {
	Program string
	Inputs  map[string]json.RawMessage
}

type verdict struct {
	Valid  bool   `json:"valid"`
	Reason string `json:"reason"`
}

type answer struct {
	verdict
	Error       string `json:"error"`
	Allocations uint64 `json:"allocations"`
}

func evaluate(given request, into *verdict) error {
	sources := []string{given.Program}
	for name, value := range given.Inputs {
		sources = append(sources, name+": "+string(value))
	}
	instance := build.NewContext().NewInstance("", nil)
	for _, source := range sources {
		file, err := parser.ParseFile("-", source, parser.ParseComments)
		if err == nil {
			err = instance.AddSyntax(file)
		}
		if err != nil {
			return err
		}
	}
	whole := cuecontext.New().BuildInstance(instance)
	if err := whole.Validate(); err != nil {
		return err
	}
	if found := whole.LookupPath(cue.ParsePath("validate")); found.Exists() {
		return found.Decode(into)
	}
	return errors.New("there is no validate")
}

// A measure of work that, unlike time, is the same on a busy machine.
func allocations() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Mallocs
}

func main() {
	requests, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var given request
		if err := requests.Decode(&given); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		result, start := answer{verdict: verdict{Valid: true}}, allocations()
		if err := evaluate(given, &result.verdict); err != nil {
			result.Valid, result.Error = false, err.Error()
		}
		result.Allocations = allocations() - start
		if err := answers.Encode(result); err != nil {
			log.Fatal(err)
		}
	}
}
