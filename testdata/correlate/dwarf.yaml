---
Probes:
  - Function Name:   _ZN5tally7Counter3addEPKc
    Linkage Name:    _ZN5tally7Counter3addEPKc
    CFG Hash:        0x7735B6A2202E3B6
    Counter Offset:  0x0
    Num Counters:    3
    File:            'src/main.cpp'
    Line:            9
  - Function Name:   _Z8is_vowelc
    Linkage Name:    _Z8is_vowelc
    CFG Hash:        0xBB9FB612316C968
    Counter Offset:  0x18
    Num Counters:    3
    File:            'src/text.h'
    Line:            3
  - Function Name:   main
    Linkage Name:    main
    CFG Hash:        0xEC30A35A2C35B9C
    Counter Offset:  0x30
    Num Counters:    2
    File:            'src/main.cpp'
    Line:            15
  - Function Name:   _ZN5tally7CounterC2Ev
    Linkage Name:    _ZN5tally7CounterC2Ev
    CFG Hash:        0xA4D0AD3EFFFFFFF
    Counter Offset:  0x40
    Num Counters:    1
    File:            'src/main.cpp'
    Line:            4
  - Function Name:   _Z6largerIiET_S0_S0_
    Linkage Name:    _Z6largerIiET_S0_S0_
    CFG Hash:        0x209AA3E3852DA94
    Counter Offset:  0x48
    Num Counters:    2
    File:            'src/text.h'
    Line:            9
  - Function Name:   _Z12longest_wordPKc
    Linkage Name:    _Z12longest_wordPKc
    CFG Hash:        0xBB9FB60779CBAE3
    Counter Offset:  0x58
    Num Counters:    3
    File:            'src/words.cpp'
    Line:            5
  - Function Name:   'src/words.cpp;_ZL8is_spacec'
    Linkage Name:    _ZL8is_spacec
    CFG Hash:        0xAE15A43AC976867
    Counter Offset:  0x70
    Num Counters:    2
    File:            'src/words.cpp'
    Line:            3
  - Function Name:   _Z8is_vowelc
    Linkage Name:    _Z8is_vowelc
    CFG Hash:        0xBB9FB612316C968
    Counter Offset:  0x18
    Num Counters:    3
    File:            'src/text.h'
    Line:            3
  - Function Name:   _Z6largerIiET_S0_S0_
    Linkage Name:    _Z6largerIiET_S0_S0_
    CFG Hash:        0x209AA3E3852DA94
    Counter Offset:  0x48
    Num Counters:    2
    File:            'src/text.h'
    Line:            9
  - Function Name:   never_called
    Linkage Name:    never_called
    CFG Hash:        0x209AA3E1D398548
    Counter Offset:  0x80
    Num Counters:    2
    File:            'src/words.cpp'
    Line:            14
...
