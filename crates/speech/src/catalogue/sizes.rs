//! The sizes of Whisper that are known by name, each pinned to a revision and to its hashes.

use models::HubFile;

use super::Size;

const fn file(name: &'static str, bytes: u64, sha256: &'static str) -> HubFile<'static> {
    HubFile {
        name,
        bytes,
        sha256,
    }
}

/// From the fastest to the most accurate.
#[rustfmt::skip]
pub static SIZES: &[Size] = &[
    Size {
        name: "tiny",
        revision: "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        default_from: Some(0.0),
        files: [
            file("config.json", 1_983, "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98"),
            file("generation_config.json", 3_747, "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512"),
            file("tokenizer.json", 2_480_466, "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566"),
            file("model.safetensors", 151_061_672, "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395"),
        ],
    },
    Size {
        name: "tiny.en",
        revision: "87c7102498dcde7456f24cfd30239ca606ed9063",
        default_from: None,
        files: [
            file("config.json", 1_937, "b5366317df280f79e6cc366f259f379674f81a8721d458acf2e00680ccb10b1d"),
            file("generation_config.json", 1_621, "38744c19d5cede6ff4dab5079c6d6ddc02ca726960bbef208fb602ad5a030eab"),
            file("tokenizer.json", 2_405_679, "5eb60cec1e77aeeb6869a2bb5a8e01a84c3fe5d072d75369343021fe6f5310d0"),
            file("model.safetensors", 151_060_136, "db59695928ded6043adaef491a53ef4e12da9611184d77c53baa691a60b958ad"),
        ],
    },
    Size {
        name: "base",
        revision: "e37978b90ca9030d5170a5c07aadb050351a65bb",
        default_from: Some(60.0),
        files: [
            file("config.json", 1_983, "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1"),
            file("generation_config.json", 3_807, "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4"),
            file("tokenizer.json", 2_480_466, "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566"),
            file("model.safetensors", 290_403_936, "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b"),
        ],
    },
    Size {
        name: "base.en",
        revision: "911407f4214e0e1d82085af863093ec0b66f9cd6",
        default_from: None,
        files: [
            file("config.json", 1_937, "160c1df40a60d4ef5a6014d536fd845c33aabfd1f318458ac7f87cfe91ebbe76"),
            file("generation_config.json", 1_531, "c5750f05d94777579e00ce26ef65e5d87c108439f90e3ac519df2587b9d5d41f"),
            file("tokenizer.json", 2_405_679, "5eb60cec1e77aeeb6869a2bb5a8e01a84c3fe5d072d75369343021fe6f5310d0"),
            file("model.safetensors", 290_401_888, "d4dd5542fd6a1d35639e21384238f3bfe6c557c849d392b5905d33ee29e71db5"),
        ],
    },
    Size {
        name: "small",
        revision: "973afd24965f72e36ca33b3055d56a652f456b4d",
        default_from: Some(700.0),
        files: [
            file("config.json", 1_967, "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4"),
            file("generation_config.json", 3_868, "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53"),
            file("tokenizer.json", 2_480_466, "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566"),
            file("model.safetensors", 966_995_080, "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b"),
        ],
    },
    Size {
        name: "small.en",
        revision: "e8727524f962ee844a7319d92be39ac1bd25655a",
        default_from: None,
        files: [
            file("config.json", 1_943, "3441094addfb2a31ef62ea117e95bd6e437bbad8e93d3697fe420a4a6d3603a5"),
            file("generation_config.json", 1_931, "aad4e18c0fb1d063c5b38b4080cec3c4c8cdfff95e1de4797013470654a5a72a"),
            file("tokenizer.json", 2_405_679, "5eb60cec1e77aeeb6869a2bb5a8e01a84c3fe5d072d75369343021fe6f5310d0"),
            file("model.safetensors", 966_992_008, "6014ac49b506df900f66f4aca6b0801eed7245594ace97bcaf73e0ae5b863066"),
        ],
    },
    Size {
        name: "medium",
        revision: "abdf7c39ab9d0397620ccaea8974cc764cd0953e",
        default_from: None,
        files: [
            file("config.json", 1_991, "18706810eb740d1dc54d1db181358d5f8578600d0f449e51dfd4798c0223a1f5"),
            file("generation_config.json", 3_755, "503290bc2da3923915d96a96ab96ddaa76e7ea18fbd4c5c1822a2947c82c86db"),
            file("tokenizer.json", 2_480_466, "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566"),
            file("model.safetensors", 3_055_544_304, "62f73550fa6db24b0c6f6c5962bd0dae80fa644e93cde9cd9c3792971b47fd28"),
        ],
    },
    Size {
        name: "large-v3-turbo",
        revision: "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
        default_from: Some(4500.0),
        files: [
            file("config.json", 1_256, "c5b526b3e3cd64cd8940dabb45e8ba726629e22d8ed389c29b552f9140daf04a"),
            file("generation_config.json", 3_772, "cce11bfe3aaa6ae9e072ea2637caaec8795e68d9b67e655a5af16ee509681a4c"),
            file("tokenizer.json", 2_710_337, "297b13372ac43916285644fb9687add3cc62ee2a1adb60da3dc25cc94c1871fd"),
            file("model.safetensors", 1_617_824_864, "542566a422ae4f3fd23f1ba11add198fca01bbf82e66e6a2857b3f608b1eb9d1"),
        ],
    },
];
