package dev.txqueue.docs;

import dev.txqueue.DeliveryInterceptor;
import dev.txqueue.SendInterceptor;
import org.slf4j.MDC;
import org.springframework.context.annotation.Bean;

class InterceptorExamples {

    @Bean
    SendInterceptor tenantToHeader() {
        return message -> {
            String tenant = MDC.get("tenant");
            if (tenant != null) {
                message.header("tenant", tenant);
            }
        };
    }

    @Bean
    DeliveryInterceptor tenantFromHeader() {
        return (delivery, invocation) -> {
            MDC.put("tenant", delivery.headers().getOrDefault("tenant", "none"));
            try {
                invocation.proceed();
            } finally {
                MDC.remove("tenant");
            }
        };
    }
}
