import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.security.spec.AlgorithmParameterSpec;
import java.util.HexFormat;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.RC2ParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Answers each line "transformation,key,iv,plaintext,ciphertext" with the one encrypted and the other decrypted. */
final class Raw {
    public static void main(String[] arguments) throws Exception {
        var hex = HexFormat.of();
        for (String line : new BufferedReader(new InputStreamReader(System.in)).lines().toList()) {
            String[] fields = line.split(",", -1);
            String name = fields[0].split("/")[0].replace("-Poly1305", "");
            byte[] iv = hex.parseHex(fields[2]);
            AlgorithmParameterSpec parameters = iv.length == 0 ? null
                    : fields[0].contains("GCM") ? new GCMParameterSpec(128, iv)
                    : name.equals("RC2") ? new RC2ParameterSpec(64, iv) : new IvParameterSpec(iv);
            for (int step = 0; step < 2; step++) {
                Cipher cipher = Cipher.getInstance(fields[0]);
                var key = new SecretKeySpec(hex.parseHex(fields[1]), name);
                cipher.init(step == 0 ? Cipher.ENCRYPT_MODE : Cipher.DECRYPT_MODE, key, parameters);
                System.out.println(hex.formatHex(cipher.doFinal(hex.parseHex(fields[3 + step]))));
            }
        }
    }
}
