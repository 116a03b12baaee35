# A workload as an Objective-C program, written by `dispatchbench export`. It needs GNU make 3.81 or later.
#
#   make -j4 all   builds everything
#   make run       checks and measures the machine's runtime and the models, and writes results.json
#   make launch    times whole processes, and writes launch.json
#   make base      saves the classes of the system's FRAMEWORKS as base.json
#
# Set these on the command line. RUNTIME is apple, gcc, libobjc2 or objfw, and OBJC compiles the C too.
RUNTIME := $(if $(filter Darwin,$(shell uname -s)),apple,gcc)
OBJC = $(COMPILER_$(RUNTIME))
CFLAGS = -O2 -Wall -Wextra
LDFLAGS =
OBJC_LIBS = $(if $(filter objfw,$(RUNTIME)),-lobjfwrt,-lobjc)
ROUNDS = 15
BUILD = build/$(RUNTIME)

COMPILER_apple = cc
COMPILER_gcc = gcc
COMPILER_libobjc2 = clang
COMPILER_objfw = clang
IS_CLANG := $(findstring clang,$(shell $(OBJC) --version 2>/dev/null))
ABI_gcc = $(if $(IS_CLANG),-fobjc-runtime=gcc)
ABI_libobjc2 = -fobjc-runtime=gnustep-2.0 -DHAS_OBJC_MSGSEND
ABI_objfw = -fobjc-runtime=objfw
ifeq ($(COMPILER_$(RUNTIME)),)
$(error RUNTIME must be apple, gcc, libobjc2 or objfw, not '$(RUNTIME)')
endif

ifeq ($(RUNTIME),apple)
SHARED = -dynamiclib -install_name @rpath/$(@F)
LINK = $(OBJC) $(CFLAGS) $(LDFLAGS) -Wl,-rpath,@loader_path
FRAMEWORKS = $(foreach name,Foundation AppKit,/System/Library/Frameworks/$(name).framework/$(name))
else
SHARED = -shared -Wl,-soname,$(@F)
LINK = $(OBJC) $(CFLAGS) $(LDFLAGS) -Wl,-rpath,'$$ORIGIN' -Wl,--no-as-needed
SYSTEM_LIBS = -ldl -pthread
ARRIVAL = $(BUILD)/program/arrival.o
LIBRARY_FLAGS = -fno-semantic-interposition -fno-plt
LIBRARY_LINK = -Wl,-Bsymbolic-functions -Wl,-z,now
FRAMEWORKS = libgnustep-base.so
endif

COMPILE = $(OBJC) $(CFLAGS) -std=gnu11 -fPIC -D_GNU_SOURCE -DNDEBUG -I. -Iprogram \
    -Ilibrary/dispatch/include -Ilibrary/attach/include
# The call sites are one huge function of plain code, on which more optimizing spends minutes.
SITE_FLAGS = $(if $(IS_CLANG),-O1,-Og)
PLAYER = $(addprefix $(BUILD)/program/,play.o touch.o common.o)
# The order of the prerequisites is the link order, which decides the winners among categories.
LINK_LIBRARY = $(LINK) $(SHARED) $^ $(ARRIVAL) $(OBJC_LIBS) -o $@
LINK_PROGRAM = $(LINK) -rdynamic $^ $(OBJC_LIBS) $(SYSTEM_LIBS) -o $@
# Results get published, so the flags that they hold include no path.
MEASURE = $(BUILD)/measure $(1) $(BUILD) $(if $(filter gcc,$(RUNTIME)),gcc-libobjc,$(RUNTIME)) \
    '$(subst ',,$(strip $(foreach flag,$(CFLAGS),$(if $(findstring /,$(flag)),,$(flag)))))' '$(ROUNDS)'

.SUFFIXES:
.DELETE_ON_ERROR:
.PHONY: all players launchers run launch base clean always
all: players launchers $(BUILD)/save-base

# This sets STRATEGIES, SWEEP and LIBRARY_SOURCES, and says what each library and program is made of.
include workload.mk

players: $(addprefix $(BUILD)/,measure play-native play-models app/main.so) $(app_LATE)
launchers: $(BUILD)/measure \
    $(foreach name,app merged $(SWEEP:%=sweep-%),$(BUILD)/$(name)/launch $($(name)_LATE))

# Nothing is timed while something else that was asked for is building or being timed.
run: players $(if $(filter all,$(MAKECMDGOALS)),all) $(if $(filter launch,$(MAKECMDGOALS)),launchers) \
    $(filter base,$(MAKECMDGOALS))
	@$(call MEASURE,results) $(STRATEGIES)

launch: launchers $(filter all run base,$(MAKECMDGOALS))
	@$(call MEASURE,launch) $(SWEEP)

base: $(BUILD)/save-base
	@$(BUILD)/save-base $(FRAMEWORKS)

clean:
	rm -rf build/apple build/gcc build/libobjc2 build/objfw

# Other settings, or another export, rebuild everything.
SETTINGS = '$(subst ',,$(OBJC) $(CFLAGS) $(LDFLAGS) $(OBJC_LIBS))'
$(BUILD)/settings: always
	@mkdir -p build $(@D)
	@echo $(SETTINGS) | cmp -s - $@ || echo $(SETTINGS) >$@
COMMON = $(BUILD)/settings workload.mk

$(BUILD)/%.o: %.c $(COMMON)
	@mkdir -p $(@D)
	$(COMPILE) $(if $(filter library/%,$<),-DDB_BUILT_IN -Ilibrary/dispatch $(LIBRARY_FLAGS)) -c $< -o $@

$(BUILD)/%.o: %.m $(COMMON)
	@mkdir -p $(@D)
	$(COMPILE) $(ABI_$(RUNTIME)) $(if $(filter program/%,$<),$(SITE_FLAGS)) -c $< -o $@

$(BUILD)/program/model_sites.o: program/model_sites.inc $(COMMON)
	@mkdir -p $(@D)
	$(COMPILE) $(SITE_FLAGS) -x c -c $< -o $@

$(BUILD)/program/launched.o: program/native.c $(COMMON)
	@mkdir -p $(@D)
	$(COMPILE) -DLAUNCHED -c $< -o $@

$(BUILD)/app/main.so: $(BUILD)/program/native_sites.o $(app_LINKED) | $(ARRIVAL)
	$(LINK_LIBRARY)

$(BUILD)/play-native: $(PLAYER) $(BUILD)/program/native.o
	$(LINK_PROGRAM)

$(BUILD)/save-base: $(BUILD)/program/save_base.o $(BUILD)/program/common.o
	$(LINK_PROGRAM)

$(BUILD)/dispatchbench.so: $(LIBRARY_SOURCES:%.c=$(BUILD)/%.o)
	$(LINK) $(SHARED) $(LIBRARY_LINK) $^ $(SYSTEM_LIBS) -o $@

$(BUILD)/model-sites.so: $(BUILD)/program/model_sites.o
	$(LINK) $(SHARED) $^ -o $@

$(BUILD)/play-models: $(PLAYER) $(addprefix $(BUILD)/,program/models.o model-sites.so dispatchbench.so)
	$(LINK) $^ $(SYSTEM_LIBS) -o $@

$(BUILD)/measure: $(BUILD)/program/measure.o $(BUILD)/program/common.o
	$(LINK) $^ -o $@
