"The work of the bundled steptalk recording: arithmetic, blocks, strings, collections and property lists."

primes := NSMutableArray array.
2 to: 150 do: [ :number |
    isPrime := YES.
    primes do: [ :prime | ((number modulo: prime) = 0) ifTrue: [ isPrime := NO ] ].
    isPrime ifTrue: [ primes addObject: number ] ].

words := 'a class answers a message with a method or asks its superclass and a cache keeps the answer'
    componentsSeparatedByString: ' '.
counts := NSMutableDictionary dictionary.
text := NSMutableString string.
1 to: 300 do: [ :index |
    word := words objectAtIndex: ((index * 7) modulo: words count).
    seen := counts objectForKey: word.
    seen isNil ifTrue: [ seen := 0 ].
    counts setObject: seen + 1 forKey: word.
    text appendString: word capitalizedString; appendString: ' ' ].

sorted := (text componentsSeparatedByString: ' ') sortedArrayUsingSelector: #compare:.
lengths := (sorted select: [ :word | word length > 2 ]) collect: [ :word | word uppercaseString length ].

records := NSMutableArray array.
primes do: [ :prime |
    record := NSMutableDictionary dictionary.
    record setObject: prime stringValue forKey: 'prime'.
    record setObject: (NSDate dateWithTimeIntervalSince1970: prime * 86400) description forKey: 'day'.
    record setObject: (('notes' stringByAppendingPathComponent: prime stringValue)
        stringByAppendingPathExtension: 'txt') forKey: 'file'.
    records addObject: record ].
copy := NSKeyedUnarchiver unarchiveObjectWithData:
    (NSKeyedArchiver archivedDataWithRootObject: records description propertyList).

total := 0.
lengths do: [ :length | total := total + length ].
Transcript showLine: primes count stringValue, ' primes, ', counts count stringValue, ' words, ',
    total stringValue, ' letters, ', copy count stringValue, ' records'.
