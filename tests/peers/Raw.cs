// Answers each line "cipher/mode/padding,key,iv,plaintext,ciphertext" with the one encrypted and the other decrypted.
using System.Security.Cryptography;

while (Console.ReadLine()?.Split(',') is { } fields)
{
    var names = fields[0].Split('/');
    using SymmetricAlgorithm cipher = names[0] switch
    {
        "AES" => Aes.Create(),
        "TripleDES" => TripleDES.Create(),
        "DES" => DES.Create(),
        _ => RC2.Create(),
    };
    cipher.Mode = Enum.Parse<CipherMode>(names[1][..3]);
    if (cipher.Mode == CipherMode.CFB)
    {
        cipher.FeedbackSize = int.Parse(names[1][3..]);
    }
    cipher.Padding = Enum.Parse<PaddingMode>(names[2].Replace("Padding", ""));
    cipher.Key = Convert.FromHexString(fields[1]);
    if (fields[2] != "")
    {
        cipher.IV = Convert.FromHexString(fields[2]);
    }
    foreach (var (transform, text) in new[] { (cipher.CreateEncryptor(), fields[3]), (cipher.CreateDecryptor(), fields[4]) })
    {
        var bytes = Convert.FromHexString(text);
        Console.WriteLine(Convert.ToHexString(transform.TransformFinalBlock(bytes, 0, bytes.Length)));
    }
}
